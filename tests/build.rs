//! Compiles the C plugins that the tests load, with the compiler that SQLite needs anyway.

use std::env;
use std::path::PathBuf;

const HEADERS: &str = "../crates/backend-plugin/include";
const FAULTY: &str = "plugins/faulty.c";

/// Each library's name and source. The name, in capitals, is defined as a macro.
const PLUGINS: [(&str, &str); 5] = [
    ("first_lines", "../examples/c-plugin/first_lines.c"),
    ("faulty", FAULTY),
    ("no_entry", FAULTY),
    ("no_work", FAULTY),
    ("wrong_version", FAULTY),
];

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    let compiler = cc::Build::new().include(HEADERS).get_compiler();
    println!("cargo::rerun-if-changed={HEADERS}");
    for (name, source) in PLUGINS {
        println!("cargo::rerun-if-changed={source}");
        let library = out.join(name).with_extension("plugin");
        let mut command = compiler.to_command();
        command.arg(source).arg(format!("-D{}", name.to_uppercase()));
        if compiler.is_like_msvc() {
            command.args(["-LD".into(), format!("-Fo{}\\", out.display()), format!("-Fe{}", library.display())]);
        } else {
            command.args(["-shared", "-o"]).arg(&library);
        }
        assert!(command.status().unwrap().success(), "{command:?}");
    }
}
