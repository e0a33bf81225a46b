// Rust names, and a panic that unwinds a probed frame.
mod shop {
    pub struct Till {
        pub total: i64,
    }

    impl Till {
        #[inline(never)]
        pub fn add(&mut self, amount: i64) -> i64 {
            assert!(amount >= 0);
            self.total += amount;
            self.total
        }
    }
}

#[inline(never)]
fn label(name: &str, mut owned: String, sizes: &[u32], kept: &String) -> String {
    owned.push_str(&name[..sizes.len()]);
    owned + kept
}

fn main() {
    label(&"apples"[..5], String::from("red "), &[3, 1, 2], &String::from("!"));
    std::panic::set_hook(Box::new(|_| {}));
    let mut till = shop::Till { total: 30 };
    till.add(12);
    assert!(std::panic::catch_unwind(move || till.add(-1)).is_err());
}
