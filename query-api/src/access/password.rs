//! Hashes and checks passwords with Argon2id, and limits guessing.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use argon2::password_hash::SaltString;
use argon2::{Argon2, PasswordHash, PasswordHasher, PasswordVerifier};
use heatlog_store::random_hex;

use crate::error::{ApiError, Result};

const PASSWORD_CHARACTERS: std::ops::RangeInclusive<usize> = 10..=256;
const WINDOW: Duration = Duration::from_secs(900);
const FAILURES_OF_ONE_CLIENT: u32 = 10;
/// Higher, so that one client cannot lock an account's owner out by accident.
const FAILURES_OF_ALL_CLIENTS: u32 = 100;
/// Each guess costs a hash, even at a name that no account has.
const FAILURES_OF_ONE_CLIENT_AT_ALL_NAMES: u32 = 100;

/// Takes some 20 ms and 19 MB.
pub(crate) fn hash_password(password: &str) -> Result<String> {
    if !PASSWORD_CHARACTERS.contains(&password.chars().count()) {
        let (least, most) = PASSWORD_CHARACTERS.into_inner();
        return Err(ApiError::Invalid(format!("password: use {least} to {most} characters")));
    }
    hash(password)
}

fn hash(password: &str) -> Result<String> {
    let salt = SaltString::from_b64(&random_hex(16)).map_err(ApiError::internal)?;
    Ok(Argon2::default().hash_password(password.as_bytes(), &salt).map_err(ApiError::internal)?.to_string())
}

/// Takes as long without an account's hash as with one, so that the time tells nobody which names exist.
pub(crate) fn verify_password(password: &str, stored_hash: Option<&str>) -> Result<()> {
    let Some(stored_hash) = stored_hash else { return hash(password).and(Err(ApiError::WrongPassword)) };
    let stored_hash = PasswordHash::new(stored_hash).map_err(ApiError::internal)?;
    Argon2::default().verify_password(password.as_bytes(), &stored_hash).map_err(|_| ApiError::WrongPassword)
}

/// This process's count of recent wrong passwords, by account, by client and by both. It keeps only hashes of them.
pub(crate) struct Attempts {
    failures: moka::sync::Cache<u64, Arc<AtomicU32>>,
    hasher: RandomState,
}

impl Attempts {
    pub fn new() -> Attempts {
        // More than the passwords that can be checked in one window, so that a flood cannot push a count out.
        let failures = moka::sync::Cache::builder().max_capacity(400_000).time_to_live(WINDOW).build();
        Attempts { failures, hasher: RandomState::new() }
    }

    /// Runs `check` unless there were too many failures. An attempt counts from its start, so parallel ones count too.
    pub fn limit(&self, account: &str, client: &str, check: impl FnOnce() -> Result<()>) -> Result<()> {
        let limits = [
            ((Some(account), None), FAILURES_OF_ALL_CLIENTS),
            ((Some(account), Some(client)), FAILURES_OF_ONE_CLIENT),
            ((None, Some(client)), FAILURES_OF_ONE_CLIENT_AT_ALL_NAMES),
        ];
        let limits = limits.map(|(counted, most)| (self.hasher.hash_one(counted), most));
        let has_reached = |(key, most): &(u64, u32)| {
            self.failures.get(key).is_some_and(|count| count.load(Ordering::Relaxed) >= *most)
        };
        if limits.iter().any(has_reached) {
            return Err(ApiError::TooManyAttempts { seconds: WINDOW.as_secs() });
        }
        let counts = limits.map(|(key, _)| self.failures.get_with(key, Arc::default));
        counts.iter().for_each(|count| _ = count.fetch_add(1, Ordering::Relaxed));
        check()?;
        counts.iter().for_each(|count| _ = count.fetch_sub(1, Ordering::Relaxed));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changing_address_does_not_buy_endless_guesses() {
        let attempts = Attempts::new();
        let guess = |client: u32| attempts.limit("ada", &client.to_string(), || Err(ApiError::WrongPassword));
        let checked = (0..500).filter(|&client| matches!(guess(client), Err(ApiError::WrongPassword))).count();
        assert_eq!(checked, FAILURES_OF_ALL_CLIENTS as usize);
        assert!((0..500).all(|_| attempts.limit("grace", "1", || Ok(())).is_ok()));
    }

    #[test]
    fn making_names_up_does_not_buy_endless_hashing() {
        let attempts = Attempts::new();
        let guess = |name: u32| attempts.limit(&name.to_string(), "1", || Err(ApiError::WrongPassword));
        let checked = (0..500).filter(|&name| matches!(guess(name), Err(ApiError::WrongPassword))).count();
        assert_eq!(checked, FAILURES_OF_ONE_CLIENT_AT_ALL_NAMES as usize);
        assert!(attempts.limit("ada", "2", || Ok(())).is_ok());
    }
}
