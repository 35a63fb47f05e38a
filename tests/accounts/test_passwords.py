from argon2 import extract_parameters, profiles

from accounts import passwords


def test_outside_tests_a_hash_costs_what_the_standard_advises(cheap_hashes, monkeypatch):
    monkeypatch.setattr(passwords, "_HASHER", cheap_hashes)
    assert extract_parameters(passwords.hash_of("tide and moon")) == profiles.RFC_9106_LOW_MEMORY
