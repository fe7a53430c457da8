//! Ids and fixed words, which read the same in JSON, on the command line and in the store.

use std::fmt;
use std::str::FromStr;

use delegate_core::display::shortened;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSql, ToSqlOutput, ValueRef};
use serde::{Deserialize, Serialize};

macro_rules! as_text {
    ($type:ident) => {
        impl From<$type> for String {
            fn from(value: $type) -> Self {
                value.to_string()
            }
        }

        impl TryFrom<String> for $type {
            type Error = String;

            fn try_from(given: String) -> Result<Self, String> {
                given.parse()
            }
        }
    };
}

macro_rules! id {
    ($(#[$doc:meta])* $type:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(into = "String", try_from = "String")]
        pub struct $type(pub(crate) i64);

        as_text!($type);

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}{}", $prefix, self.0)
            }
        }

        impl FromStr for $type {
            type Err = String;

            fn from_str(given: &str) -> Result<Self, String> {
                let id = given.trim().to_lowercase();
                let number = id.strip_prefix($prefix).unwrap_or(&id).parse::<u32>();
                let wrong = |_| format!("{:?} is not an id such as {}3", shortened(given, 40), $prefix);
                number.map(|number| Self(number.into())).map_err(wrong)
            }
        }

        impl ToSql for $type {
            fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
                self.0.to_sql()
            }
        }

        impl FromSql for $type {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                value.as_i64().map(Self)
            }
        }
    };
}

macro_rules! words {
    ($(#[$doc:meta])* $type:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(into = "String", try_from = "String")]
        pub enum $type {
            $($(#[$variant_doc])* $variant,)*
        }

        as_text!($type);

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self { $(Self::$variant => $word,)* })
            }
        }

        impl FromStr for $type {
            type Err = String;

            fn from_str(given: &str) -> Result<Self, String> {
                match given.trim().to_lowercase().as_str() {
                    $($word => Ok(Self::$variant),)*
                    _ => Err(format!("{:?} is not one of: {}", shortened(given, 40), [$($word),*].join(", "))),
                }
            }
        }

        impl ToSql for $type {
            fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
                Ok(self.to_string().into())
            }
        }

        impl FromSql for $type {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                value.as_str()?.parse().map_err(|problem: String| FromSqlError::Other(problem.into()))
            }
        }
    };
}

id! {
    /// A task's id, such as `t-3`. It is unique across boards.
    TaskId, "t-"
}

id! {
    /// A request's id, such as `q-3`.
    RequestId, "q-"
}

words! {
    /// Where the last write left a task.
    Status {
        /// Nobody is working on it.
        Open = "open",
        /// Its owner is working on it.
        Claimed = "claimed",
        /// It is finished.
        Done = "done",
        /// Its delegation gave no complete result.
        Failed = "failed",
    }
}

words! {
    /// A task's [`Status`], refined by its dependencies and by the news from its run. The most urgent sorts first.
    State {
        /// Its delegation gave no complete result.
        Failed = "failed",
        /// Its run has died, or has been silent for two minutes.
        Stale = "stale",
        /// Its delegation is being run.
        Running = "running",
        /// Its owner is working on it.
        Claimed = "claimed",
        /// It can be claimed.
        Ready = "ready",
        /// A task that it depends on is not done.
        Blocked = "blocked",
        /// It is finished.
        Done = "done",
    }
}

words! {
    /// How a state came to be known.
    Source {
        /// `delegate` did the work itself.
        Observed = "observed",
        /// The lead or a person said so, and nothing checked it.
        Reported = "reported",
    }
}

words! {
    /// What a member was last known to be doing.
    MemberState {
        /// It is working.
        Running = "running",
        /// It waits for work or for an answer.
        Idle = "idle",
        /// It has finished.
        Done = "done",
        /// It has stopped without finishing.
        Failed = "failed",
    }
}

words! {
    /// The sort of a record.
    RecordKind {
        /// What a member did.
        Work = "work",
        /// A copy of something that it said.
        Message = "message",
    }
}

words! {
    /// What a person asks the lead to do with a member's work.
    RequestKind {
        /// Show it.
        Open = "open",
        /// Take it further.
        Continue = "continue",
    }
}

words! {
    /// What came of a request.
    Resolution {
        /// The lead did as asked.
        Done = "done",
        /// The lead chose not to.
        Declined = "declined",
        /// The lead tried and could not.
        Failed = "failed",
    }
}
