def pytest_addoption(parser):
    parser.addoption("--seed", type=int, default=1, help="Chooses the faults and their moments.")
    parser.addoption("--faults", type=int, default=50, help="How many kills and pauses.")
