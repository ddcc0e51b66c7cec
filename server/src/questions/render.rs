//! Renders the Markdown in a question's context and in its options' previews.

use ask_user_shared::{Question, RenderedQuestion};

use crate::core::ApiResult;
use crate::reviews::render::markdown::to_html;
use crate::util::blocking;

pub(crate) async fn render_question(question: Question) -> ApiResult<RenderedQuestion> {
    let form = &question.asked.form;
    let mut options = form.schema.fields.iter().flat_map(|field| field.options());
    let has_markdown = form.context.is_some() || options.any(|option| option.preview.is_some());
    let render = move || RenderedQuestion::new(question, to_html).with_previews(to_html);
    if has_markdown {
        blocking::render(render).await
    } else {
        Ok(render())
    }
}
