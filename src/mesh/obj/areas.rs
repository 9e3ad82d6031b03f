//! Gives triangles their areas by the names of their OBJ groups and materials.

use std::collections::HashMap;
use std::fmt;

use super::statements::{Keyword, words};
use crate::error::{Error, Result};
use crate::log::{self, Level};
use crate::mesh::{AREA_OF_OBJECT, WALKABLE_AREA};
use crate::util::storage::{out_of_memory, reserve, shrink};

/// A name in an OBJ file. It matches whole, and case matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ObjName<'a> {
    /// The name in a `g` or an `o` statement.
    Group(&'a str),
    /// The name in a `usemtl` statement.
    Material(&'a str),
}

/// Follows the current group, object and material through a file.
pub(super) struct AreaTracker<'a> {
    rules: &'a [(ObjName<'a>, u8)],
    first_rule_by_name: HashMap<ObjName<'a>, usize>,
    any_rule_matched: bool,
    group_rule: Option<usize>,
    object_rule: Option<usize>,
    material_rule: Option<usize>,
    /// The areas of the triangles before the last change of name.
    areas: Vec<u8>,
}

impl<'a> AreaTracker<'a> {
    pub fn new(rules: &'a [(ObjName<'a>, u8)]) -> Result<Self> {
        let mut first_rule_by_name = HashMap::new();
        first_rule_by_name.try_reserve(rules.len()).map_err(out_of_memory)?;
        for (index, &(name, area)) in rules.iter().enumerate() {
            if area > WALKABLE_AREA && area != AREA_OF_OBJECT {
                return Err(Error::invalid(format!("the area is {area}, not 0 to 63 or 255")).at("OBJ area", index));
            }
            first_rule_by_name.entry(name).or_insert(index);
        }
        Ok(Self {
            rules,
            first_rule_by_name,
            any_rule_matched: false,
            group_rule: None,
            object_rule: None,
            material_rule: None,
            areas: Vec::new(),
        })
    }

    /// Takes a naming statement that comes after `triangle_count` triangles.
    pub fn enter(&mut self, keyword: Keyword, arguments: &str, comment: &str, triangle_count: usize) -> Result<()> {
        if self.rules.is_empty() {
            return Ok(());
        }
        self.fill_to(triangle_count)?;
        // Exporters write names with spaces and `#` in them, though `g a b` also means two groups.
        let mut with_comment = String::new();
        with_comment.try_reserve_exact(arguments.len() + comment.len()).map_err(out_of_memory)?;
        with_comment.extend([arguments, comment]);
        let several = words(arguments).filter(|_| keyword == Keyword::Group);
        let name = if keyword == Keyword::Material { ObjName::Material } else { ObjName::Group };
        let glued = !comment.is_empty() && !arguments.ends_with(char::is_whitespace);
        let rule = [with_comment.trim()]
            .into_iter()
            .chain([arguments.trim()].into_iter().chain(several).filter(|part| !(glued && arguments.ends_with(part))))
            .filter_map(|text| self.first_rule_by_name.get(&name(text)).copied())
            .min();
        self.any_rule_matched |= rule.is_some();
        match keyword {
            Keyword::Group => self.group_rule = rule,
            Keyword::Object => self.object_rule = rule,
            _ => self.material_rule = rule,
        }
        Ok(())
    }

    /// One area a triangle, or `None` where no name matched.
    pub fn finish(mut self, triangle_count: usize, file: &dyn fmt::Display) -> Result<Option<Vec<u8>>> {
        if !self.any_rule_matched {
            // One table may serve many files, so a single unused name is no cause for a warning.
            if !self.rules.is_empty() {
                log::emit(Level::Warning, format_args!("{file}: no group or material has a name from the area table"));
            }
            return Ok(None);
        }
        self.fill_to(triangle_count)?;
        shrink(&mut self.areas);
        Ok(Some(self.areas))
    }

    fn fill_to(&mut self, triangle_count: usize) -> Result<()> {
        let added: usize = triangle_count - self.areas.len();
        reserve(&mut self.areas, added)?;
        let rule = [self.group_rule, self.object_rule, self.material_rule].into_iter().flatten().min();
        self.areas.resize(triangle_count, rule.map_or(AREA_OF_OBJECT, |rule| self.rules[rule].1));
        Ok(())
    }
}
