//! Puts the Vulkan layer inside the `nvperf` program, since `cargo install` installs only programs.
//!
//! Stable cargo tells no build script where a dependency's shared library is. But it tells the
//! compiler where the rlib is, and the shared library of the same build lies beside that.

use std::path::{Path, PathBuf};

use proc_macro::TokenStream;

/// The shared library of the dependency `nvperf_layer`, as a `&[u8]`. It is empty where nothing is
/// linked, as in `cargo check`.
#[proc_macro]
pub fn layer_library(_: TokenStream) -> TokenStream {
    let rlib = std::env::args_os()
        .filter_map(|argument| Some(argument.to_str()?.strip_prefix("nvperf_layer=")?.into()))
        .find(|path: &PathBuf| path.extension().is_some_and(|it| it == "rlib"));
    let code = match rlib.map(|rlib| shared_library(&rlib)) {
        None => "&[]".into(),
        Some(Some(library)) => format!("include_bytes!({library:?})"),
        Some(None) => r#"compile_error!("nvperf-layer's shared library is missing")"#.into(),
    };
    code.parse().expect("each is an expression")
}

fn shared_library(rlib: &Path) -> Option<String> {
    let name = rlib.file_stem()?.to_str()?.strip_prefix("lib")?;
    let names = [format!("lib{name}.so"), format!("{name}.dll"), format!("lib{name}.dylib")];
    let path = names.into_iter().map(|it| rlib.with_file_name(it)).find(|it| it.exists())?;
    std::path::absolute(path).ok()?.into_os_string().into_string().ok()
}
