//! Starting a program with the layer in its way.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use nvperf_layer::folder::{Folder, LAYER, Settings, VARIABLE};
use tempfile::TempDir;

use super::{Arguments, labels, signals};
use crate::exit::Stop;

static LIBRARY: &[u8] = nvperf_embed::layer_library!();

pub fn prepare(settings: &Settings) -> Result<(TempDir, Folder), Stop> {
    let prepare = || {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let temporary = builder.prefix("nvperf-").tempdir()?;
        let folder = Folder(std::path::absolute(temporary.path())?);
        // SAFETY: that is the layer.
        unsafe { folder.prepare(LIBRARY, settings) }.map(|()| (temporary, folder))
    };
    prepare().map_err(|error| {
        let place = env::temp_dir();
        Stop::Unable(format!("cannot put the layer in {}: {error}; set TMPDIR", place.display()))
    })
}

pub fn start(arguments: &Arguments, folder: &Folder) -> Result<Child, Stop> {
    let program = &arguments.command[0];
    let mut command = Command::new(program);
    command.args(&arguments.command[1..]).env(VARIABLE, &folder.0);
    // `VK_LAYER_PATH`, even an empty one, replaces every other place. Loaders before 1.3.207 do
    // not know `VK_ADD_LAYER_PATH`, and find the layer as an installed one.
    let places: &[_] = match env::var_os("VK_LAYER_PATH") {
        Some(_) => &[("VK_LAYER_PATH", folder.manifests(), "")],
        None => &[
            ("VK_ADD_LAYER_PATH", folder.manifests(), ""),
            #[cfg(unix)]
            ("XDG_DATA_DIRS", folder.0.clone(), "/usr/local/share:/usr/share"),
        ],
    };
    for (variable, entry, default) in
        places.iter().chain([&("VK_INSTANCE_LAYERS", LAYER.into(), "")])
    {
        command.env(variable, with_entry(variable, entry, default)?);
    }
    // This outranks that, and leaves the user's other layers off.
    if is_set("VK_LOADER_LAYERS_DISABLE") {
        let others = env::var("VK_LOADER_LAYERS_ENABLE").unwrap_or_default();
        command.env("VK_LOADER_LAYERS_ENABLE", format!("{LAYER},{others}").trim_end_matches(','));
    }
    signals::pass_on_sigpipe(&mut command);
    command.envs(labels::HARMLESS.into_iter().filter(|(name, _)| !is_set(name)));
    if arguments.wait {
        command.stdin(Stdio::null());
    }
    command
        .spawn()
        .map_err(|error| Stop::BadInput(format!("cannot start {}: {error}", program.display())))
}

pub fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// A variable's list with `entry` in front, unless the user has given it a place.
fn with_entry(variable: &str, entry: &Path, default: &str) -> Result<OsString, Stop> {
    let list = env::var_os(variable).filter(|list| !list.is_empty()).unwrap_or(default.into());
    let mut entries: Vec<PathBuf> =
        env::split_paths(&list).filter(|it| !it.as_os_str().is_empty()).collect();
    if !entries.iter().any(|it| it == entry) {
        entries.insert(0, entry.into());
    }
    env::join_paths(entries)
        .map_err(|error| Stop::Unable(format!("{}: {error}; set TMPDIR", entry.display())))
}
