fn main() -> std::process::ExitCode {
    soakd::cli::main()
}
