// Unwinds by a panic, through a destructor and out of a thread. It waits for a line.
struct Guard;

impl Drop for Guard {
    fn drop(&mut self) {
        println!("dropped");
    }
}

#[no_mangle]
#[inline(never)]
pub fn awk_fail(code: i32) -> i32 {
    let _guard = Guard;
    if code > 0 {
        std::panic::resume_unwind(Box::new(code));
    }
    code
}

fn main() {
    let code = std::io::stdin().read_line(&mut String::new()).unwrap() as i32;
    println!("{}", awk_fail(-code));
    println!("{}", std::panic::catch_unwind(|| awk_fail(code)).is_err());
    println!("{}", std::thread::spawn(move || awk_fail(code)).join().is_err());
    std::process::exit(5);
}
