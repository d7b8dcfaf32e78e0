//! Redirections: the files they use, and what they do to a command's input and output.

use super::Walker;
use super::world::{Status, World, Worlds};
use crate::value::{Content, Marks, Stream, Value};
use crate::{Access, Action, path};
use gatepost_shell::{Descriptor, Redirect, RedirectKind};
use std::mem::replace;

#[derive(Default)]
struct Plumbing<'a> {
    input: Option<Stream<'a>>,
    /// The files that standard output is sent to, and whether each is appended to.
    files: Vec<(String, bool)>,
    /// Other output is mixed into standard output.
    mixed: bool,
    diverted: bool,
    may_fail: bool,
}

impl<'a> Walker<'a> {
    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect<'a>],
        mut world: World<'a>,
        step: impl FnOnce(&mut Self, World<'a>) -> Worlds<'a>,
    ) -> Worlds<'a> {
        if redirects.is_empty() {
            return step(self, world);
        }
        let plumbing = self.plumb(redirects, &mut world);
        let failed = plumbing.may_fail.then(|| world.clone().with(Status::Failed));
        let outer_output = plumbing.diverted.then(|| world.output.replace(Box::default()));
        let outer_input = plumbing.input.clone().map(|input| replace(&mut self.input, input));
        let mut worlds = step(self, world);
        if let Some(input) = outer_input {
            // `exec < file` changes the input for good.
            let is_exec = self.analysis.commands.last().is_some_and(|last| last.written == "exec");
            self.input = if is_exec { Stream::unknown(self.input.marks) } else { input };
        }
        self.deliver(&plumbing, outer_output, &mut worlds);
        worlds.extend(failed.map(Worlds::from).unwrap_or_default());
        worlds
    }

    fn deliver(
        &mut self,
        plumbing: &Plumbing<'a>,
        outer: Option<Option<Box<Stream<'a>>>>,
        worlds: &mut Worlds<'a>,
    ) {
        for world in worlds.iter_mut() {
            let mut printed = Stream::unknown(Marks::NONE);
            if let Some(outer) = &outer {
                printed = replace(&mut world.output, outer.clone()).map_or(printed, |printed| *printed);
            }
            for (file, append) in &plumbing.files {
                self.record_content(file, printed.clone(), *append);
            }
            if plumbing.mixed {
                world.print(Stream::unknown(printed.marks));
            }
        }
    }

    fn plumb(&mut self, redirects: &[Redirect<'a>], world: &mut World<'a>) -> Plumbing<'a> {
        let mut plumbing = Plumbing::default();
        for redirect in redirects {
            let span = self.locate(redirect.span);
            let outer = replace(&mut self.span, span);
            self.redirect(redirect, &mut plumbing, world);
            self.span = outer;
        }
        plumbing
    }

    fn redirect(&mut self, redirect: &Redirect<'a>, plumbing: &mut Plumbing<'a>, world: &mut World<'a>) {
        use RedirectKind::{
            Append, DuplicateInput, DuplicateOutput, HereString, Heredoc, Read, ReadWrite, Write,
        };
        let descriptor = match (redirect.descriptor, redirect.kind) {
            (Descriptor::Number(number), _) => number,
            (Descriptor::Default, Write | Append | DuplicateOutput) => 1,
            (Descriptor::Default, _) => 0,
            (Descriptor::Variable(name), _) => {
                if let Some(name) = self.variable_name(&Value::new(name), world) {
                    self.set_scalar(name, Value::number(), world);
                }
                u32::MAX
            }
        };
        if matches!(redirect.kind, Heredoc | HereString) {
            let body = self.here_text(redirect, world);
            plumbing.input = (descriptor == 0).then(|| Stream::text(body)).or(plumbing.input.take());
            return;
        }
        let mut targets = Vec::new();
        self.expand(&redirect.target, world, &mut targets);
        plumbing.diverted |= descriptor == 1;
        plumbing.may_fail |= targets.len() != 1;
        for target in targets {
            let text = &*target.text;
            let names_descriptor = text == "-" || Value::new(text.trim_end_matches('-')).is_number();
            if matches!(redirect.kind, DuplicateInput | DuplicateOutput) && names_descriptor {
                plumbing.mixed |= !matches!(text, "2" | "-") && (descriptor != 1 || text != "2");
                plumbing.may_fail |= !matches!(text, "1" | "2");
                self.disk.may_reopen |= text.starts_with('0');
                if descriptor == 0 {
                    plumbing.input = Some(Stream::unknown(self.marks_seen));
                }
                continue;
            }
            let file = path::resolve(&world.folder, text);
            plumbing.may_fail |= file != "/dev/null" && !super::files::is_pipe(&file);
            plumbing.mixed |= file != "/dev/null" && file.starts_with("/dev/");
            self.attach(|walker| {
                if matches!(redirect.kind, Read | ReadWrite | DuplicateInput) {
                    walker.disk.may_reopen |= descriptor != 0;
                    walker.touch(Access::Read, text, &world.folder);
                }
                if !matches!(redirect.kind, Read | DuplicateInput) {
                    walker.touch(Access::Write, text, &world.folder);
                }
            });
            match (descriptor, redirect.kind) {
                (0, _) => plumbing.input = Some(self.content_of(file)),
                (_, Read | DuplicateInput) => {}
                (1, kind) => plumbing.files.push((file, kind == Append)),
                _ => self.record_content(&file, Stream::unknown(Marks::NONE), false),
            }
        }
    }

    fn here_text(&mut self, redirect: &Redirect<'a>, world: &mut World<'a>) -> Value<'a> {
        let mut body;
        if redirect.kind == RedirectKind::Heredoc {
            let span = self.locate(redirect.target.span);
            if span != self.span && self.analysis.heredocs.last().is_none_or(|last| last.end <= span.start) {
                self.analysis.heredocs.push(span);
            }
            body = self.expand_text(&redirect.target, world);
        } else {
            body = self.expand_scalar(&redirect.target, world);
            body.text.to_mut().push('\n');
        }
        if body.has(Marks::SECRET) {
            self.attach(|walker| walker.does(Action::Environment));
        }
        body
    }

    /// What reading a file yields.
    pub(super) fn content_of(&self, file: String) -> Stream<'a> {
        match file.as_str() {
            "/dev/null" => Stream::default(),
            "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0" => self.input.clone(),
            _ if file.starts_with("/dev/tcp/") => Stream::unknown(Marks::DOWNLOADED),
            pipe if super::files::is_pipe(pipe) => {
                self.disk.versions(pipe).next().cloned().unwrap_or(Stream::unknown(self.marks_seen))
            }
            _ => Stream { marks: self.disk.marks_of(&file), content: Content::File(file) },
        }
    }
}
