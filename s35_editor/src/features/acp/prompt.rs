//! Turns the blocks of a prompt into what a person would have typed, and its images.

use harness_llm::Image;
use serde_json::Value;

use crate::features::attachments::mentions;
use crate::os::text;
use crate::tool::image;

pub struct Prompt {
    /// Never blank.
    pub text: String,
    pub images: Vec<Image>,
}

pub fn parse(blocks: &Value) -> Result<Prompt, String> {
    let mut text = String::new();
    let mut images = Vec::new();
    for block in blocks.as_array().ok_or("`prompt` must be a list of blocks")? {
        let field = |name: &str| block[name].as_str().ok_or(format!("a block lacks its `{name}`"));
        match field("type")? {
            "text" => add(&mut text, field("text")?),
            "resource_link" => add(&mut text, &mention(field("uri")?)),
            "image" => {
                let image = image::from_base64("from the editor", field("data")?);
                images.push(image.map_err(|why| format!("the image {why}"))?);
            }
            other => {
                return Err(format!("a block of type `{}` is not taken", text::clip(other, 40)));
            }
        }
    }
    if text.trim().is_empty() {
        if images.is_empty() {
            return Err("the prompt is empty".into());
        }
        text = "(an image, with no words)".into();
    }
    Ok(Prompt { text, images })
}

/// An editor parts a sentence into blocks at each link, with or without the spaces around it.
fn add(text: &mut String, piece: &str) {
    if !text.is_empty()
        && !text.ends_with(char::is_whitespace)
        && !piece.starts_with(char::is_whitespace)
    {
        text.push(' ');
    }
    *text += piece;
}

/// A file becomes `@path`, so the same rules hold as in a terminal. `#L3` and the like stay as words.
fn mention(uri: &str) -> String {
    let (url, place) = uri.split_at(uri.find(['#', '?']).unwrap_or(uri.len()));
    let Some(path) = mentions::path_of_url(url) else { return uri.into() };
    let escaped = path.replace('\\', "\\\\").replace(' ', "\\ ");
    format!("@{escaped} {place}").trim_end().into()
}
