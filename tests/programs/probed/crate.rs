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

fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    let mut till = shop::Till { total: 30 };
    till.add(12);
    assert!(std::panic::catch_unwind(move || till.add(-1)).is_err());
}
