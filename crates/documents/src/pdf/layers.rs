//! Which optional content shows when the file is opened.

use std::collections::HashSet;

use hayro_syntax::Pdf;
use hayro_syntax::object::{Array, Dict, Name, Object, ObjectIdentifier};

use super::objects::catalog;

/// An expression may name itself.
const MAX_TERMS: usize = 256;

#[derive(Default)]
pub(super) struct Layers {
    are_off_at_first: bool,
    on: HashSet<ObjectIdentifier>,
    off: HashSet<ObjectIdentifier>,
}

impl Layers {
    pub fn of(pdf: &Pdf) -> Self {
        let settings = || catalog(pdf)?.get::<Dict<'_>>("OCProperties")?.get::<Dict<'_>>("D");
        let Some(settings) = settings() else { return Self::default() };
        let listed = |key| groups(&settings, key).iter().filter_map(Dict::obj_id).collect();
        let are_off_at_first = settings.get::<Name<'_>>("BaseState").is_some_and(|state| &*state == b"OFF");
        Self { are_off_at_first, on: listed("ON"), off: listed("OFF") }
    }

    /// Whether a form, a picture or an annotation is on a layer that does not show.
    pub fn hide(&self, object: &Dict<'_>) -> bool {
        object.get::<Dict<'_>>("OC").is_some_and(|layer| !self.shows(&layer))
    }

    /// `layer` is a group, or a membership dictionary that depends on several.
    pub fn shows(&self, layer: &Dict<'_>) -> bool {
        if let Some(expression) = layer.get::<Array<'_>>("VE") {
            return self.holds(Object::Array(expression), &mut 0);
        }
        if !layer.contains_key("OCGs") {
            return self.is_on(layer);
        }
        let states: Vec<bool> = groups(layer, "OCGs").iter().map(|group| self.is_on(group)).collect();
        states.is_empty()
            || match layer.get::<Name<'_>>("P").as_deref() {
                Some(b"AllOn") => !states.contains(&false),
                Some(b"AnyOff") => states.contains(&false),
                Some(b"AllOff") => !states.contains(&true),
                _ => states.contains(&true),
            }
    }

    fn is_on(&self, group: &Dict<'_>) -> bool {
        let is_in = |listed: &HashSet<_>| group.obj_id().is_some_and(|id| listed.contains(&id));
        // Such as a watermark that is only printed.
        let on_screen = || group.get::<Dict<'_>>("Usage")?.get::<Dict<'_>>("View")?.get::<Name<'_>>("ViewState");
        (!self.are_off_at_first || is_in(&self.on)) && !is_in(&self.off) && on_screen().as_deref() != Some(b"OFF")
    }

    /// `term` is a group, or `And`, `Or` or `Not` and further terms.
    fn holds(&self, term: Object<'_>, terms_seen: &mut usize) -> bool {
        *terms_seen += 1;
        match term {
            Object::Dict(group) => self.is_on(&group),
            Object::Array(expression) if *terms_seen < MAX_TERMS => {
                let mut terms = expression.iter::<Object<'_>>();
                match terms.next().and_then(Object::into_name).as_deref() {
                    Some(b"Not") => !terms.any(|term| self.holds(term, terms_seen)),
                    Some(b"Or") => terms.any(|term| self.holds(term, terms_seen)),
                    _ => terms.all(|term| self.holds(term, terms_seen)),
                }
            }
            _ => true,
        }
    }
}

/// The one group or the several that `dict` has under `key`.
fn groups<'a>(dict: &Dict<'a>, key: &str) -> Vec<Dict<'a>> {
    match dict.get::<Array<'_>>(key) {
        Some(groups) => groups.filter_iter().collect(),
        None => dict.get(key).into_iter().collect(),
    }
}
