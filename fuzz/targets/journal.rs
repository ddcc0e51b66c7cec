#![no_main]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| ask_user_fuzz::journal(bytes));
