//! With the `bindgen` feature, regenerates the bindings from `vendor/nvperf_abi.h` into `OUT_DIR`.

fn main() {
    println!("cargo::rerun-if-changed=vendor/nvperf_abi.h");
    #[cfg(feature = "bindgen")]
    generate();
}

#[cfg(feature = "bindgen")]
fn generate() {
    let out_dir = std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    bindgen::Builder::default()
        .header("vendor/nvperf_abi.h")
        .allowlist_item("NVP[AW]_.*")
        // Functions are looked up at run time; see `sys::Api`.
        .ignore_functions()
        .derive_default(true)
        .layout_tests(false)
        .disable_header_comment()
        .formatter(bindgen::Formatter::Prettyplease)
        .generate()
        .expect("bindgen needs libclang")
        .write_to_file(std::path::Path::new(&out_dir).join("bindings.rs"))
        .expect("OUT_DIR is writable");
}
