//! What sort of text a source holds, judged by its name.

use crate::sentences::is_line_based;

const CODE_EXTENSIONS: &str = "rs py pyi js jsx mjs cjs ts tsx mts vue svelte go c h cc cpp cxx hh hpp m mm cs fs java \
    kt kts scala groovy swift rb php lua dart sh bash zsh ps1 bat sql ex exs erl hs ml clj zig nim jl r pl pm proto sol tf";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Prose,
    Code,
    /// A log, a table or settings, whose lines have little to do with each other.
    Records,
}

impl Form {
    pub fn of(name: &str) -> Self {
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        if CODE_EXTENSIONS.split(' ').any(|known| known.eq_ignore_ascii_case(extension)) {
            Self::Code
        } else if is_line_based(name) {
            Self::Records
        } else {
            Self::Prose
        }
    }
}

/// Whether a source of this name is a program's code.
pub fn is_program(name: &str) -> bool {
    Form::of(name) == Form::Code
}
