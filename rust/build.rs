//! Builds gtmalloc's archive with CMake, optimised whatever Cargo's profile is.

use std::env;
use std::process::{self, Command};

fn fail(message: &str) -> ! {
    eprintln!("gtmalloc: {message}");
    process::exit(1)
}

fn from_cargo(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| fail(&format!("{name} is not set; build with Cargo")))
}

fn from_user(name: &str) -> Option<String> {
    println!("cargo:rerun-if-env-changed={name}");
    env::var(name).ok()
}

fn run(cmake: &mut Command) {
    match cmake.status() {
        Ok(status) if status.success() => {}
        Ok(_) => fail("CMake failed, as it says above; it needs a C compiler and make"),
        Err(error) => fail(&format!(
            "cannot run cmake: {error}; install CMake 3.20 or later"
        )),
    }
}

fn main() {
    let target = from_cargo("TARGET");
    if from_cargo("CARGO_CFG_TARGET_OS") != "linux"
        || from_cargo("CARGO_CFG_TARGET_POINTER_WIDTH") != "64"
    {
        fail(&format!(
            "{target} is not 64-bit Linux; list the crate under \
             [target.'cfg(target_os = \"linux\")'.dependencies]"
        ));
    }

    // CMake keeps a folder's first compiler, so each build starts afresh.
    let folder = format!("{}/cmake", from_cargo("OUT_DIR"));
    let _ = std::fs::remove_dir_all(&folder);
    let mut configure = Command::new("cmake");
    configure.args(["-S", ".", "-B", &folder, "-DCMAKE_BUILD_TYPE=Release"]);
    configure.args(["-DGAUNTLET_TOOL=OFF", "-DGAUNTLET_INSTALL=OFF"]);
    let for_target = format!("CC_{}", target.replace('-', "_"));
    if let Some(compiler) = from_user(&for_target).or_else(|| from_user("CC")) {
        configure.env("CC", compiler);
    } else if target != from_cargo("HOST") {
        fail(&format!("set {for_target} to a C compiler for {target}"));
    }
    run(&mut configure);

    let (cmake_target, archive) = match env::var_os("CARGO_FEATURE_REPLACE_MALLOC") {
        Some(_) => ("gtmalloc_static", "gtmalloc"),
        None => ("gtmalloc-own-names", "gtmalloc-own-names"),
    };
    run(Command::new("cmake")
        .args(["--build", &folder, "--target", cmake_target])
        .args(["--parallel", &from_cargo("NUM_JOBS")]));

    println!("cargo:rustc-link-search=native={folder}/lib");
    println!("cargo:rustc-link-lib=static={archive}");
    for path in [
        "CMakeLists.txt",
        "cmake",
        "include",
        "src/entry",
        "src/gtmalloc",
    ] {
        println!("cargo:rerun-if-changed={path}");
    }
}
