import pytest

from rungwatch import wearables
from rungwatch.wearables.simulation import simulate_shift

DONE = ("walking", "painting", "hands_up", "resting")


@pytest.fixture(scope="session")
def crew(tmp_path_factory):
    """The labels of three simulated workers, who do each of four things for 16 s with two sensors on."""
    folder = tmp_path_factory.mktemp("crew")
    rows = ["recording,start,end,label,subject"]
    for number, worker in enumerate(("ana", "ben", "cho")):
        simulate_shift([(name, 16) for name in DONE], number, ("wrist", "hip")).write_csv(
            folder / f"{worker}.csv"
        )
        rows += [f"{worker}.csv,{16 * i},{16 * i + 16},{name},{worker}" for i, name in enumerate(DONE)]
    (folder / "labels.csv").write_text("\n".join(rows) + "\n")
    return folder / "labels.csv"


@pytest.fixture(scope="session")
def wrist_model(crew):
    return wearables.train(crew, wearables.Settings(places=["wrist"], not_recommended=["Hands Up"])).model


@pytest.fixture
def write_e4():
    """Write a session as the wristband's software does. `signals` has a (rate, values) for each file."""

    def write(folder, signals, spell=lambda unix: f"{unix:.6f}", start=1_700_000_000):
        folder.mkdir(parents=True)
        for name, (rate, values) in signals.items():
            width, began = 3 if name == "ACC" else 1, start + (10 if name == "HR" else 0)
            rows = [[spell(began)] * width, [f"{rate:.6f}"] * width, *values.reshape(-1, width).tolist()]
            (folder / f"{name}.csv").write_text("".join(", ".join(map(str, row)) + "\n" for row in rows))
        (folder / "IBI.csv").write_text(f"{spell(start)}, IBI\n1.5,0.8\n")
        return folder

    return write
