//! Every kind of keyed record. A store cannot list its kinds, so an export goes by this list.

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident = $text:literal;)*) => {
        $($(#[$doc])* pub(crate) const $name: &str = $text;)*
        pub(crate) const ALL: &[&str] = &[$($name),*];
    };
}

kinds! {
    /// An MCP call whose client cancelled it on another node.
    CANCELLED_CALL = "cancelled-call";
    /// Whose a deleted session was, by the hash of its id.
    DELETED_SESSION = "deleted-session";
    /// Sessions that are being deleted, so that a crash leaves none of their records behind.
    DELETION = "deletion";
    DRAFT = "draft";
    FILE = "file";
    FILE_INFO = "file-info";
    /// Marks a file that may yet turn out to be in no answer.
    FILE_UNSWEPT = "file-unswept";
    /// That a second call has joined a question, so that only one caller may act on its decision.
    JOINED = "joined";
    /// That a file of the TypeScript plugin has been imported.
    PLUGIN_IMPORT = "plugin-import";
    /// A review's texts and write claims. Each key starts with the question's.
    REVIEW = "review";
    /// The last review of a path that got a verdict.
    REVIEW_LAST = "review-last";
    /// The hash of a token that was revoked, so that no import brings it back.
    REVOKED = "revoked";
    /// The number of a session's last event that was shared.
    SHARED = "shared";
    SIGN_IN = "sign-in";
    SIGN_IN_LINK = "sign-in-link";
    /// A named token, under its hash.
    TOKEN = "token";
    /// That some node has taken on a question's webhook.
    WEBHOOK_CLAIM = "webhook";
}
