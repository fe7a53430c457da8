//! Works out a formula such as `(6,098 - 5,200) / 5,200 * 100`.

/// No formula that a person would check is longer, and this bounds how deep it nests.
const MAX_CHARS: usize = 1_000;

/// A formula's value, and the numbers in it as they are written, without their signs and separators.
#[derive(Clone, Debug, PartialEq)]
pub struct Worked {
    /// It is finite.
    pub value: f64,
    /// In order.
    pub operands: Vec<Operand>,
}

/// One number of a formula.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operand {
    /// Its digits and its decimal point.
    pub written: String,
    /// Whether it multiplies or divides, or stands in a power.
    pub is_factor: bool,
}

/// Numbers, `+ - * / ^`, brackets and `%` are understood. `Err` says what else is there.
pub fn work_out(formula: &str) -> Result<Worked, String> {
    if formula.chars().count() > MAX_CHARS {
        return Err(format!("it is over {MAX_CHARS} characters"));
    }
    let mut reader = Reader { rest: formula, operands: Vec::new(), follows_factor_sign: false };
    let value = reader.sum()?;
    match reader.rest.trim_start() {
        "" if value.is_finite() => Ok(Worked { value, operands: reader.operands }),
        "" => Err("it has no value, as when it divides by zero".to_owned()),
        _ => Err(reader.unexpected()),
    }
}

struct Reader<'a> {
    rest: &'a str,
    operands: Vec<Operand>,
    follows_factor_sign: bool,
}

impl Reader<'_> {
    fn sum(&mut self) -> Result<f64, String> {
        let mut value = self.product()?;
        loop {
            if self.take("+") {
                value += self.product()?;
            } else if self.take("-−–") {
                value -= self.product()?;
            } else {
                return Ok(value);
            }
        }
    }

    fn product(&mut self) -> Result<f64, String> {
        let mut value = self.factor()?;
        loop {
            if self.take("*×") {
                value *= self.factor()?;
            } else if self.take("/÷") {
                value /= self.factor()?;
            } else {
                return Ok(value);
            }
        }
    }

    fn factor(&mut self) -> Result<f64, String> {
        while self.take("+$€£¥") {}
        if self.take("-−–") {
            return Ok(-self.factor()?);
        }
        let mut value = if self.take("([（") {
            let inner = self.sum()?;
            if !self.take(")]）") {
                return Err(self.unexpected());
            }
            inner
        } else {
            self.number()?
        };
        if self.take("%") {
            value /= 100.0;
        }
        if self.take("^") { Ok(value.powf(self.factor()?)) } else { Ok(value) }
    }

    fn number(&mut self) -> Result<f64, String> {
        let end = self.rest.find(|c: char| !c.is_ascii_digit() && c != '.' && c != ',').unwrap_or(self.rest.len());
        let (whole, _) = self.rest[..end].split_once('.').unwrap_or((&self.rest[..end], ""));
        // In `3,5` the comma is a decimal mark, and must not be dropped.
        let has_only_thousands =
            whole.split(',').skip(1).all(|group| group.len() == 3) && !self.rest[whole.len()..end].contains(',');
        let written = self.rest[..end].replace(',', "");
        let value = written.parse().ok().filter(|_| has_only_thousands).ok_or_else(|| self.unexpected())?;
        self.rest = &self.rest[end..];
        let is_factor = self.follows_factor_sign || self.rest.trim_start().starts_with(['*', '×']);
        self.operands.push(Operand { written, is_factor });
        Ok(value)
    }

    /// Goes past the next sign, if it is one of `signs`.
    fn take(&mut self, signs: &str) -> bool {
        self.rest = self.rest.trim_start();
        let rest = self.rest.strip_prefix(|c| signs.contains(c));
        if let Some(rest) = rest {
            (self.rest, self.follows_factor_sign) = (rest, signs.contains(['*', '/', '^']));
        }
        rest.is_some()
    }

    fn unexpected(&self) -> String {
        let found: String = self.rest.trim_start().chars().take(12).collect();
        format!("only numbers such as 1234.5, brackets and + - * / ^ may stand in it, and it has {found:?}")
    }
}

#[cfg(test)]
mod tests {
    use super::work_out;

    #[test]
    fn follows_the_usual_order() {
        for (formula, value) in [
            ("2 + 3 * 4", 14.0),
            ("[$1,200 − 200] ÷ -4", -250.0),
            ("10 - 4 - 3", 3.0),
            ("-2 ^ 2", -4.0),
            ("50% × 8", 4.0),
            ("2^3^2", 512.0),
        ] {
            assert_eq!(work_out(formula).unwrap().value, value, "{formula}");
        }
        let operands = work_out("(1,200.50 - 3) / 2").unwrap().operands;
        let operands = Vec::from_iter(operands.iter().map(|operand| (&*operand.written, operand.is_factor)));
        assert_eq!(operands, [("1200.50", false), ("3", false), ("2", true)]);
    }

    #[test]
    fn refuses_what_it_could_misread() {
        for formula in ["3,5 + 1", "1.234,5", "1 / 0", "(1 + 2", "2 3", "5 million", "", &"(".repeat(5_000)] {
            assert!(work_out(formula).is_err(), "{formula}");
        }
    }
}
