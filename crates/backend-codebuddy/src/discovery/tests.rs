use std::fs;

use delegate_core::Code;

use super::*;

const SCRIPT: &str = "#!/usr/bin/env node\n";
const PACKAGE: &str = "node_modules/@tencent-ai/codebuddy-code";

struct Disk {
    root: PathBuf,
    _folder: tempfile::TempDir,
}

impl Disk {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { root: dunce::canonicalize(folder.path()).unwrap().join("用户 name"), _folder: folder }
    }

    fn put(&self, name: &str, text: &str) -> PathBuf {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        dunce::canonicalize(path).unwrap()
    }

    fn find(&self, command: Option<PathBuf>) -> Result<Installation, WorkerError> {
        let places = Places {
            home: Some(self.root.clone()),
            bins: vec![self.root.join("npm"), self.root.join("nodejs")],
            app_folders: vec![self.root.join("apps")],
        };
        Installation::find_in(&places, "codebuddy", &CodeBuddySettings { command, ..CodeBuddySettings::default() })
    }
}

#[test]
fn a_shim_leads_to_its_script() {
    let windows = PACKAGE.replace('/', "\\");
    for (name, shim) in [
        (
            "codebuddy.cmd",
            format!("@ECHO off\r\n\"%dp0%\\node.exe\" \"%dp0%\\store\\{windows}\\bin\\codebuddy\" %*\r\n"),
        ),
        ("codebuddy.cmd", format!("@node \"%~dp0\\..\\npm\\store\\{windows}\\bin\\codebuddy\" %*\r\n")),
        ("codebuddy", format!("#!/bin/sh\nexec node \"$basedir/store/{PACKAGE}/bin/codebuddy\" \"$@\"\n")),
    ] {
        let disk = Disk::new();
        disk.put(&format!("npm/{name}"), &shim);
        disk.put(&format!("npm/store/{PACKAGE}/package.json"), "\u{FEFF}{\"version\": \"2.1.0\"}");
        let command = disk.put(&format!("npm/store/{PACKAGE}/bin/codebuddy"), SCRIPT);
        let node = Some(disk.put("nodejs/node.exe", ""));
        let expected = Installation { command, node, version: Some("2.1.0".into()), app: None };
        assert_eq!(disk.find(None).unwrap(), expected, "{shim}");
        assert_eq!(disk.find(Some("codebuddy".into())).unwrap(), expected);
        assert_eq!(disk.find(Some(expected.command.clone())).unwrap(), expected);
    }
}

#[test]
fn the_desktop_app_brings_its_own_node() {
    for (app, resources, program, unpacked_node) in [
        ("apps/WorkBuddy AI", "resources", "WorkBuddy AI.exe", "node.exe"),
        ("apps/WorkBuddy.app", "Contents/Resources", "Contents/MacOS/Electron", "bin/node"),
    ] {
        let disk = Disk::new();
        let script = disk.put(&format!("{app}/{resources}/app.asar.unpacked/cli/bin/codebuddy"), SCRIPT);
        let program = disk.put(&format!("{app}/{program}"), "");
        disk.put("nodejs/node", "");
        let found = disk.find(None).unwrap();
        assert_eq!((&found.command, &found.node, &found.app), (&script, &Some(program), &Some(disk.root.join(app))));
        assert_eq!(disk.find(Some(disk.root.join(app))).unwrap(), found);

        disk.put(&format!(".workbuddy/binaries/node/versions/22.9.0/{unpacked_node}"), "");
        let newest = disk.put(&format!(".workbuddy/binaries/node/versions/22.12.0/{unpacked_node}"), "");
        assert_eq!(disk.find(None).unwrap().node, Some(newest));
    }
}

#[test]
fn what_is_missing_is_named() {
    let disk = Disk::new();
    let advice = |command| {
        let error = disk.find(command).unwrap_err();
        assert_eq!((error.code, error.request_sent), (Code::WorkerNotFound, Some(false)));
        error.action.unwrap()
    };
    disk.put("npm/codebuddy.cmd", "@echo a batch file that leads nowhere");
    assert!(advice(None).contains(&CLI.install_command()));
    disk.put(&format!("npm/{PACKAGE}/bin/codebuddy"), SCRIPT);
    assert!(advice(None).contains("install Node.js"));
    disk.put("nodejs/node", "");
    assert!(advice(Some(disk.root.join("elsewhere"))).contains("workers.codebuddy.command"));
}
