//! The variables that a worker's process may see. All others are withheld, since they can hold any secret.

use std::env;
use std::ffi::OsString;

/// What any program needs. Hosts pass these on by themselves.
const SYSTEM_VARIABLES: &str = "HOME PATH USER LOGNAME SHELL LANG LC_ALL LC_CTYPE TZ TMPDIR TEMP TMP \
    USERPROFILE USERNAME USERDOMAIN HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA ProgramData ProgramFiles \
    SystemRoot SystemDrive windir ComSpec PATHEXT";

/// The names, between spaces, of what a program needs to open the keyring and to reach its service.
pub(crate) const ACCESS_VARIABLES: &str = "XDG_CONFIG_HOME XDG_DATA_HOME XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS \
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy \
    NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR";

/// Our values of the system's variables and of those in `names`.
pub fn inherited(names: Vec<String>) -> Vec<(OsString, OsString)> {
    let names = SYSTEM_VARIABLES.split_whitespace().map(OsString::from).chain(names.into_iter().map(OsString::from));
    names.filter_map(|name| env::var_os(&name).map(|value| (name, value))).collect()
}
