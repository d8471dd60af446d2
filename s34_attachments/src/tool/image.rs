//! Knows an image by its bytes, whatever its name says, and takes only what every vendor does.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use harness_llm::Image;
use imagesize::ImageType;

/// As base64 this is 5 MB, the least that a vendor allows.
const MAX_BYTES: usize = 3_750_000;
const MAX_SIDE: usize = 8_000;
/// A model reads a square of this many pixels as about one token.
const PATCH_SIDE: usize = 28;
/// A server shrinks an image that would take more.
const MAX_TOKENS: usize = 4_784;

/// Gives `None` if the bytes are no image, and the name does not say that they are.
pub fn recognise(name: &str, bytes: &[u8]) -> Result<Option<Image>, String> {
    let Some(media_type) = media_type(bytes) else {
        if is_named_like_one(name) {
            return Err(
                "is named like an image, but is no PNG, JPEG, GIF or WebP. Save it as one".into()
            );
        }
        return Ok(None);
    };
    let size = imagesize::blob_size(bytes).ok().filter(|size| size.width > 0 && size.height > 0);
    let size = size.ok_or("is a damaged image. Save it again")?;
    if bytes.len() > MAX_BYTES || size.width.max(size.height) > MAX_SIDE {
        return Err(format!(
            "is too large: it has {} bytes and {}x{} pixels, and the most is 3.75 MB and {MAX_SIDE} a side. \
             Shrink a copy, as with `magick IN -resize 2000x2000 OUT.jpg`",
            bytes.len(),
            size.width,
            size.height
        ));
    }
    let (width, height, data) = (size.width, size.height, STANDARD.encode(bytes).into());
    Ok(Some(Image { name: name.into(), width, height, media_type: media_type.into(), data }))
}

/// For an image that another program sends.
pub fn from_base64(name: &str, data: &str) -> Result<Image, String> {
    let bytes = STANDARD.decode(data.trim()).map_err(|_| "is not base64")?;
    recognise(name, &bytes)?.ok_or("is no PNG, JPEG, GIF or WebP".into())
}

fn media_type(bytes: &[u8]) -> Option<&'static str> {
    // A text may begin with `GIF8`, but it holds no NUL.
    match imagesize::image_type(bytes).ok().filter(|_| bytes.contains(&0))? {
        ImageType::Png => Some("image/png"),
        ImageType::Jpeg => Some("image/jpeg"),
        ImageType::Gif => Some("image/gif"),
        ImageType::Webp => Some("image/webp"),
        _ => None,
    }
}

pub fn is_named_like_one(name: &str) -> bool {
    let name = name.to_lowercase();
    [".png", ".jpg", ".jpeg", ".gif", ".webp"].iter().any(|ending| name.ends_with(ending))
}

pub fn tokens(image: &Image) -> usize {
    let patches =
        image.width.div_ceil(PATCH_SIDE).saturating_mul(image.height.div_ceil(PATCH_SIDE));
    patches.min(MAX_TOKENS)
}

pub fn describe(image: &Image) -> String {
    format!("{}, {}x{}, about {} tokens", image.name, image.width, image.height, tokens(image))
}
