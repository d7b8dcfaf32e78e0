//! Edits a JSON document in place, so that every byte that is not ours stays as it was.

use std::fmt;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserializer;
use serde::de::{MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

/// A value's place in the text. Any edit makes it stale.
pub type Span = Range<usize>;

pub struct Document {
    pub text: String,
}

impl Document {
    pub fn new(text: Option<String>) -> Result<Self> {
        let document = Self {
            text: text
                .filter(|text| !text.trim_start_matches('\u{feff}').trim().is_empty())
                .unwrap_or_else(|| "{}\n".into()),
        };
        let root = document
            .value(&document.root())
            .context("it is not plain JSON (no comments, no trailing commas)")?;
        ensure!(root.is_object(), "it is not a JSON object");
        Ok(document)
    }

    pub fn root(&self) -> Span {
        self.span_of(self.text.trim_start_matches('\u{feff}').trim_ascii())
    }

    pub fn value(&self, span: &Span) -> Result<Value> {
        Ok(serde_json::from_str(&self.text[span.clone()])?)
    }

    pub fn member(&self, object: &Span, name: &str) -> Result<Option<Span>> {
        let mut named = self.members(object)?.into_iter().filter(|(key, _)| key == name);
        match (named.next(), named.next()) {
            (_, Some(_)) => bail!("`{name}` appears twice"),
            (first, None) => Ok(first.map(|(_, span)| span)),
        }
    }

    pub fn items(&self, array: &Span) -> Result<Vec<Span>> {
        let items: Vec<&RawValue> = serde_json::from_str(&self.text[array.clone()])?;
        Ok(items.into_iter().map(|item| self.span_of(item.get())).collect())
    }

    /// The values in an object or an array.
    pub fn children(&self, container: &Span) -> Result<Vec<Span>> {
        if self.text[container.clone()].starts_with('[') {
            return self.items(container);
        }
        Ok(self.members(container)?.into_iter().map(|(_, span)| span).collect())
    }

    /// Adds an item or a `"key": value` on a line of its own. `entry` is indented by two spaces a level.
    pub fn append(&mut self, container: &Span, entry: &str) -> Result<()> {
        let outer = self.indent_at(container.start);
        let entry = self.laid_out(&format!("\n{entry}"), &format!("{outer}{}", self.indent_unit()));
        match self.children(container)?.last() {
            Some(last) => self.text.insert_str(last.end, &format!(",{entry}")),
            None => {
                let inside = entry + &self.laid_out("\n", outer);
                self.text.replace_range(container.start + 1..container.end - 1, &inside);
            }
        }
        Ok(())
    }

    pub fn replace(&mut self, span: &Span, value: &str) {
        let value = self.laid_out(value, self.indent_at(span.start));
        self.text.replace_range(span.clone(), &value);
    }

    /// Removes a value with its key and its comma.
    pub fn remove(&mut self, container: &Span, child: &Span) -> Result<()> {
        let removed = match self.children(container)?.iter().rfind(|other| other.end <= child.start) {
            Some(previous) => previous.end..child.end,
            None => {
                let comma = self.text[child.end..container.end].find(',');
                container.start + 1..comma.map_or(container.end - 1, |comma| child.end + comma + 1)
            }
        };
        self.text.replace_range(removed, "");
        Ok(())
    }

    fn members(&self, object: &Span) -> Result<Vec<(String, Span)>> {
        let members =
            serde_json::Deserializer::from_str(&self.text[object.clone()]).deserialize_map(InOrder)?;
        Ok(members.into_iter().map(|(key, value)| (key, self.span_of(value.get()))).collect())
    }

    fn span_of(&self, part: &str) -> Span {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + part.len()
    }

    fn indent_at(&self, position: usize) -> &str {
        indent_of(self.text[..position].rsplit('\n').next().unwrap_or_default())
    }

    fn indent_unit(&self) -> &str {
        self.text.lines().map(indent_of).find(|indent| !indent.is_empty()).unwrap_or("  ")
    }

    /// The text in the document's own indentation and line ends.
    fn laid_out(&self, text: &str, indent: &str) -> String {
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let line = |line: &str| self.indent_unit().repeat(indent_of(line).len() / 2) + line.trim_start();
        text.split('\n').map(line).collect::<Vec<_>>().join(&format!("{line_end}{indent}"))
    }
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

struct InOrder;

impl<'de> Visitor<'de> for InOrder {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
