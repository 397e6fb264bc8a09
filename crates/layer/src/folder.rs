//! The folder in which `nvperf run` and the layers that it started meet. Each file has one writer.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::CStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use nvperf::ash::ext::{debug_marker, frame_boundary, tooling_info};
use nvperf::capture::Gate;
use nvperf::intercept::{Detail, FrameEnd, Progress};
use nvperf::{Audience, Capture, FileError, Preset, Request, write_file};
use serde::{Deserialize, Serialize};

/// The layer's name, for `VK_INSTANCE_LAYERS`.
pub const LAYER: &str = "VK_LAYER_NVPERF_run";
/// The environment variable that names the folder.
pub const VARIABLE: &str = "NVPERF_RUN";

pub(crate) const EXTENSIONS: [(&CStr, u32); 3] = [
    (debug_marker::NAME, debug_marker::SPEC_VERSION),
    (frame_boundary::NAME, frame_boundary::SPEC_VERSION),
    (tooling_info::NAME, tooling_info::SPEC_VERSION),
];

/// What the layer is to do.
#[derive(Serialize, Deserialize)]
pub struct Settings {
    /// By their names.
    pub presets: Vec<String>,
    /// As [`Request::metric`] takes them.
    pub metrics: Vec<String>,
    /// See [`Request::repeat`].
    pub repeats: u32,
    /// The baseline is of a frame, so a stretch would be of no use.
    pub needs_a_frame: bool,
    /// The repeats end once this can tell how they compare with the [baseline](Folder::baseline).
    pub gate: Option<Gate>,
    /// See [`Options::hold`](nvperf::intercept::Options::hold).
    pub holds: bool,
    /// See [`Request::clocks_as_is`].
    pub clocks_as_is: bool,
    /// How many frames come before the first that may be measured.
    pub skipped_frames: u64,
    /// What becomes a range.
    pub detail: Detail,
    /// Where a frame ends.
    pub frame_end: FrameEnd,
    /// Each capture has the lines of its costliest shaders.
    pub measures_lines: bool,
    /// A request starts live mode.
    pub is_live: bool,
    /// More requests may follow the first.
    pub is_repeated: bool,
}

impl Settings {
    pub(crate) fn request(&self) -> Request {
        let presets = Preset::ALL.iter().filter(|it| self.presets.iter().any(|n| n == it.name()));
        let request = presets.copied().fold(Request::timing(), Request::preset);
        let request = if self.clocks_as_is { request.clocks_as_is() } else { request };
        self.metrics.iter().fold(request, Request::metric).repeat(self.repeats)
    }
}

/// What the layer has seen in one process.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Status {
    /// The process's id.
    pub process: u32,
    /// One for each device, in the order that they were made.
    pub devices: Vec<Progress>,
    /// Its failures and warnings, each once.
    pub messages: Vec<String>,
    /// The engine that it last named to Vulkan.
    pub engine: Option<String>,
    /// The last call that failed to make an instance or a device, and how.
    pub refusal: Option<String>,
}

/// The kinds of file that a layer writes.
#[derive(Clone, Copy)]
pub enum Kind {
    /// A [`Status`].
    Status,
    /// A capture, which the program takes away. A better one may come under the same name.
    Capture,
    /// An empty file, which says that none will.
    Final,
    /// A device's newest live frame, as a capture.
    Live,
}

impl Kind {
    fn extension(self) -> &'static str {
        match self {
            Kind::Status => "status",
            Kind::Capture => "capture",
            Kind::Final => "final",
            Kind::Live => "live",
        }
    }
}

/// The process and the number in a file's name.
pub fn source_of(file: &Path) -> Option<(u32, usize)> {
    let (process, number) = file.file_stem()?.to_str()?.split_once('-')?;
    process.parse().ok().zip(number.parse().ok())
}

/// Its path.
pub struct Folder(pub PathBuf);

impl Folder {
    /// Fills an empty folder, so that the Vulkan loader finds the layer in it.
    ///
    /// # Safety
    /// `library` must be this crate's shared library, since it is loaded.
    pub unsafe fn prepare(&self, library: &[u8], settings: &Settings) -> io::Result<()> {
        let extensions = EXTENSIONS.map(|(name, version)| {
            serde_json::json!({ "name": name.to_string_lossy(), "spec_version": version.to_string() })
        });
        let manifest = serde_json::json!({
            "file_format_version": "1.1.2",
            "layer": {
                "name": LAYER,
                "type": "GLOBAL",
                "library_path": serde_json::to_value(self.library())?,
                "api_version": "1.4.0",
                "implementation_version": "1",
                "description": "nvperf run",
                "device_extensions": extensions,
            },
        });
        fs::write(self.library(), library)?;
        fs::create_dir_all(self.manifests())?;
        fs::create_dir(self.shaders())?;
        fs::write(self.manifests().join("nvperf.json"), manifest.to_string())?;
        fs::write(self.0.join("settings"), serde_json::to_vec(settings)?)?;
        // A folder that allows no execution fails here, and not inside the user's program.
        // SAFETY: passed on to the caller.
        unsafe { self.pin_library() }
    }

    /// Where the loader looks for layers in a folder of data.
    pub fn manifests(&self) -> PathBuf {
        self.0.join("vulkan").join("explicit_layer.d")
    }

    /// Has each captured shader as `HASH.spv`, and its source under another extension.
    pub fn shaders(&self) -> PathBuf {
        self.0.join("shaders")
    }

    /// The capture that the run is compared with.
    pub fn baseline(&self) -> PathBuf {
        self.0.join("baseline")
    }

    pub(crate) fn save_shaders(&self, capture: &Capture) -> Result<(), FileError> {
        for shader in capture.pipelines().into_iter().flat_map(|pipeline| &pipeline.shaders) {
            let path = self.shaders().join(&shader.hash).with_extension("spv");
            let Some(words) = shader.spirv().filter(|_| !path.exists()) else { continue };
            if let Some((extension, text)) = shader.source() {
                write_file(&path.with_extension(extension), Audience::Process, |out| {
                    out.write_all(text.as_bytes())
                })?;
            }
            let bytes = Vec::from_iter(words.iter().flat_map(|word| word.to_ne_bytes()));
            write_file(&path, Audience::Process, |out| out.write_all(&bytes))?;
        }
        Ok(())
    }

    fn library(&self) -> PathBuf {
        self.0.join(format!("{DLL_PREFIX}nvperf_layer{DLL_SUFFIX}"))
    }

    /// Loads the layer for good: its threads and exit handlers outlive the loader's hold on it.
    ///
    /// # Safety
    /// The folder must have been prepared.
    pub(crate) unsafe fn pin_library(&self) -> io::Result<()> {
        // SAFETY: passed on to the caller.
        let library = unsafe { libloading::Library::new(self.library()) };
        library.map(std::mem::forget).map_err(io::Error::other)
    }

    pub(crate) fn settings(&self) -> io::Result<Settings> {
        Ok(serde_json::from_slice(&fs::read(self.0.join("settings"))?)?)
    }

    /// Asks every device for a capture, also those that are yet to be made.
    pub fn request(&self) -> io::Result<()> {
        File::options().create(true).append(true).open(self.0.join("requests"))?.write_all(b"\n")
    }

    /// How many there have been.
    pub fn requests(&self) -> u64 {
        fs::metadata(self.0.join("requests")).map_or(0, |file| file.len())
    }

    /// This process's file of that kind and number.
    fn file(&self, kind: Kind, number: usize) -> PathBuf {
        self.0.join(format!("{:010}-{number:010}.{}", std::process::id(), kind.extension()))
    }

    /// Those of all processes, in order.
    pub fn files(&self, kind: Kind) -> Vec<PathBuf> {
        let all = fs::read_dir(&self.0).into_iter().flatten().flatten().map(|entry| entry.path());
        let is_wanted = |path: &PathBuf| path.extension().is_some_and(|it| it == kind.extension());
        let mut files: Vec<_> = all.filter(is_wanted).collect();
        files.sort();
        files
    }

    pub(crate) fn save_status(&self, status: &Status) -> Result<(), FileError> {
        let path = self.file(Kind::Status, 0);
        write_file(&path, Audience::Process, |out| Ok(serde_json::to_writer(out, status)?))
    }

    pub(crate) fn save_capture(
        &self,
        capture: &Capture,
        kind: Kind,
        number: usize,
    ) -> Result<(), FileError> {
        write_file(&self.file(kind, number), Audience::Process, |out| capture.write_json(out))
    }

    pub(crate) fn mark_final(&self, number: usize) {
        // Without it the capture is taken at the program's end.
        _ = File::create(self.file(Kind::Final, number));
    }

    /// One for each process that has loaded the layer.
    pub fn statuses(&self) -> Vec<Status> {
        let read = |path: &Path| serde_json::from_slice(&fs::read(path).ok()?).ok();
        self.files(Kind::Status).iter().filter_map(|path| read(path)).collect()
    }
}
