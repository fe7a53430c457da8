//! The worker writes a formula, and we work it out. Its figures must come from the quotes.

use delegate_text::arithmetic::{Operand, Worked, work_out};
use serde_json::Value;

use crate::display::shortened;
use crate::{Assignment, Computed, Figures, Formula, Located, Problem};

/// The check's name in results.
const CHECK: &str = "compute";

const MAX_FORMULAS: usize = 40;

/// Beside powers of ten and the count of a formula's own operands, these need no quote as a factor. They turn one period into another.
const CONSTANTS: [f64; 9] = [2.0, 4.0, 7.0, 12.0, 24.0, 52.0, 60.0, 360.0, 365.0];

/// The powers of ten of the words that a table or a sentence gives its figures in.
const SCALES: [i32; 5] = [3, 4, 6, 8, 9];

/// A draft's formulas, worked out.
#[derive(Clone, Debug, Default)]
pub(super) struct Sums {
    pub computed: Vec<Computed>,
    pub problems: Vec<Problem>,
    /// Every way in which an answer may write their results.
    pub figures: String,
}

impl Sums {
    pub fn of(assignment: &Assignment, formulas: &[Formula], quotes: &[Located]) -> Self {
        let mut sums = Self::default();
        if formulas.is_empty() {
            return sums;
        }
        let mut known = Figures::of(assignment.rounds.iter().map(|round| &*round.figures));
        quotes.iter().for_each(|quote| quote.sentence.add_figures_to(&mut known));
        let asked = Figures::of([&*assignment.instruction]);
        for formula in formulas.iter().take(MAX_FORMULAS) {
            if let Err(fault) = sums.add(formula, &mut known, &asked) {
                let message = format!("The formula {:?} {fault}.", shortened(&formula.formula, 120));
                sums.problems.push(Problem::new(message).found_by(CHECK));
            }
        }
        sums
    }

    /// The result becomes `known`, so that a later formula can build on it.
    fn add(
        &mut self,
        Formula { formula, value: stated }: &Formula,
        known: &mut Figures,
        asked: &Figures,
    ) -> Result<(), String> {
        let Worked { value, operands } = work_out(formula).map_err(|why| format!("cannot be worked out: {why}"))?;
        let mut computed = Computed::default();
        (computed.formula, computed.value) = (Some(formula.clone()), Computed::number(value));
        let (mut scales, mut has_a_quoted_one) = (Vec::new(), false);
        for Operand { written: operand, is_factor } in &operands {
            let number: f64 = operand.parse().unwrap_or_default();
            let own_scales = SCALES.into_iter().filter(|power| has(known, &shifted(number, *power).to_string()));
            let scale_count = scales.len();
            scales.extend(own_scales);
            let is_quoted =
                scales.len() > scale_count || has(known, operand) || has(known, &format!("{}%", shifted(number, 2)));
            has_a_quoted_one |= is_quoted;
            // A dash in a table is 0, and a ratio less 1 is a rate of growth.
            if is_quoted || ["0", "1"].contains(&&**operand) || (*is_factor && is_constant(number, operands.len())) {
                continue;
            }
            if !has(asked, operand) && !has(asked, &format!("{}%", shifted(number, 2))) {
                return Err(format!("has {operand}, which is in none of its quotes. Quote each figure"));
            }
            computed.notes.push(format!("{operand} is from the instruction, and in no quote."));
        }
        if !has_a_quoted_one {
            return Err("has no figure of its quotes".to_owned());
        }
        scales.sort_unstable();
        scales.dedup();
        let figures: String = [0].into_iter().chain(scales).map(|power| ways_to_write(shifted(value, power))).collect();
        known.add(&figures);
        self.figures += &figures;
        self.figures.extend(operands.iter().map(|operand| format!("{}; ", operand.written)));
        let fault =
            (!agrees(value, stated)).then(|| format!("gives {}, and not {}", computed.value, shortened(stated, 40)));
        self.computed.push(computed);
        fault.map_or(Ok(()), Err)
    }
}

/// A formula takes the size of a figure, and gives it its sign itself.
fn has(known: &Figures, number: &str) -> bool {
    known.missing(number).is_empty() || known.missing(&format!("-{number}")).is_empty()
}

fn is_constant(number: f64, operands: usize) -> bool {
    let is_count = number.fract() == 0.0 && number <= operands as f64;
    is_count || number.log10().fract() == 0.0 || CONSTANTS.contains(&number)
}

/// `number` times a power of ten, without the noise of binary arithmetic.
fn shifted(number: f64, power: i32) -> f64 {
    Computed::number(number * 10f64.powi(power)).as_f64().unwrap_or_default()
}

/// Whether `stated` is `value`, rounded to as many decimals as it has. A ratio may be stated as a percentage.
fn agrees(value: f64, stated: &str) -> bool {
    let end = stated.rfind(|c: char| c.is_ascii_digit()).map_or(0, |last| last + 1);
    let (number, unit) = stated.split_at(end);
    let number = number.trim_start_matches(|c: char| c.is_alphabetic() || " ≈~=".contains(c));
    let Ok(Worked { value: own, operands }) = work_out(number) else { return stated.is_empty() };
    let decimals =
        operands.last().and_then(|last| last.written.split_once('.')).map_or(0, |(_, fraction)| fraction.len());
    let is_near = |value: f64| (value - own).abs() <= 0.500_001 * 10f64.powi(-(decimals as i32)) + own.abs() * 1e-12;
    is_near(value) || (unit.contains('%') && is_near(value * 100.0))
}

/// A number rounded to any decimals or to two or more digits, and as a percentage if it may be a ratio.
fn ways_to_write(value: f64) -> String {
    let mut ways = Vec::new();
    for (value, unit) in [(value, ""), (value * 100.0, "%")] {
        // Halves are rounded up by people, and to the even digit by the formatter.
        let nudged = value * (1.0 + 1e-13);
        let by_digits = (1..12).map(|decimals| format!("{nudged:.decimals$e}"));
        let by_decimals = (0..4)
            .map(|decimals| format!("{nudged:.decimals$}"))
            .filter(|own| own.contains(|c| ('1'..='9').contains(&c)));
        let roundings = by_digits.chain(by_decimals).filter_map(|own| own.parse::<f64>().ok());
        ways.extend(roundings.chain([value]).map(|own| format!("{own}{unit}; ")));
        if value.fract() == 0.0 || value.abs() >= 100.0 {
            break;
        }
    }
    ways.dedup();
    ways.concat()
}

/// The figures that an answer may take from a query or a comparison.
pub(super) fn figures_of(computed: &Computed) -> String {
    let rows = computed.rows.as_deref().unwrap_or_default();
    let counts = computed.over.values().copied().chain([computed.row_count()]);
    let mut figures: String = counts.map(|count| format!("{count}; ")).collect();
    for cell in rows.iter().flatten() {
        figures += &match cell {
            Value::String(text) => format!("{text}; "),
            number => number.as_f64().map(ways_to_write).unwrap_or_default(),
        };
    }
    // What a query selects by, such as a year, is what its result is about.
    figures + computed.sql.as_deref().unwrap_or_default() + "; " + &computed.notes.join("; ") + "; "
}
