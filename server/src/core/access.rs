//! Keeps a caller to the questions and sessions that are theirs.

use ask_user_shared::Asker;
use tokio_util::sync::CancellationToken;

use super::{Service, ServiceResult, errors};
use crate::store::{
    EventBody, Identity, Party, Question, QuestionId, QuestionQuery, Refusal, Session, SessionId,
    StoreError, StoreResult,
};

impl Service {
    /// The service as `caller` may use it. Its waits and streams end with `ending`.
    pub fn acting_as(&self, caller: Identity, ending: CancellationToken) -> Self {
        Self {
            viewer: Some(caller),
            stopping: ending,
            ..self.clone()
        }
    }

    pub fn may_see(&self, party: &Party) -> bool {
        self.viewer
            .as_ref()
            .is_none_or(|viewer| viewer.may_see(party))
    }

    pub fn person_name(&self) -> Option<&str> {
        self.viewer.as_ref()?.person_name()
    }

    /// Whose the caller's new sessions are. One that a person begins is with the unnamed agent, and a named person's
    /// is hidden from their teammates.
    pub fn party(&self) -> Party {
        let mut party = Party::default();
        match &self.viewer {
            Some(Identity::Agent(own)) => party = own.clone(),
            Some(Identity::Person(name)) => party.owner = Some(name.clone()),
            _ => {}
        }
        party
    }

    pub(super) fn own(&self, query: QuestionQuery) -> QuestionQuery {
        QuestionQuery {
            viewer: self.viewer.clone(),
            ..query
        }
    }

    pub async fn question(&self, id: &QuestionId) -> ServiceResult<Question> {
        let question = self
            .store
            .question(id)
            .await?
            .ok_or_else(|| errors::not_found(id))?;
        if self.may_see(&question.asked.party()) {
            Ok(question)
        } else {
            Err(errors::foreign_question())
        }
    }

    pub async fn session(&self, id: &SessionId) -> ServiceResult<Option<Session>> {
        match self.store.session(id).await? {
            Some(session) if !self.may_see(&session.party) => Err(errors::foreign_session()),
            Some(session) if self.shares(&session).await? => Err(errors::foreign_session()),
            session => Ok(session),
        }
    }

    /// Whether it also holds somebody else's questions, as only one from the TypeScript plugin can.
    async fn shares(&self, session: &Session) -> StoreResult<bool> {
        if !matches!(self.viewer, Some(Identity::Person(_))) || session.party.agent.is_some() {
            return Ok(false);
        }
        let all = QuestionQuery {
            session_id: Some(session.session_id.clone()),
            ..QuestionQuery::default()
        };
        // In this order, a question that is asked meanwhile is never taken for another's.
        Ok(self.store.count_questions(&all).await?
            > self.store.count_questions(&self.own(all)).await?)
    }

    /// Makes a session known and fixes whose it is, so that a person can speak first.
    pub async fn open_session(&self, id: &SessionId, asker: Asker) -> ServiceResult<()> {
        if self.session(id).await?.is_some() {
            return Ok(());
        }
        self.open_for(self.party_for_new(id).await?, id, asker)
            .await
    }

    /// Checks that a person may write to a session. One that needs an owner is opened here, or somebody else's agent
    /// could take it between this check and the write.
    pub(super) async fn enter(&self, id: &SessionId) -> ServiceResult<()> {
        if self.session(id).await?.is_some() {
            return Ok(());
        }
        let party = self.party_for_new(id).await?;
        if party.is_default() {
            Ok(())
        } else {
            self.open_for(party, id, Asker::default()).await
        }
    }

    /// Whose a session will be if the caller begins it now. One that was deleted stays with those who had it.
    pub(super) async fn party_for_new(&self, id: &SessionId) -> ServiceResult<Party> {
        match self.party_of_deleted(id).await? {
            Some(party) if self.may_see(&party) => Ok(party),
            Some(_) => Err(errors::foreign_session()),
            None => Ok(self.party()),
        }
    }

    async fn open_for(&self, party: Party, id: &SessionId, asker: Asker) -> ServiceResult<()> {
        match self.append(id, EventBody::opened(asker, party)).await {
            Err(StoreError::Refused(Refusal::AlreadyOpen)) => self.session(id).await.map(drop),
            result => Ok(result?),
        }
    }
}
