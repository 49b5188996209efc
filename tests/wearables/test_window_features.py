import numpy as np
import pytest
from scipy import fft, signal, stats
from scipy.spatial.transform import Rotation
from sklearn.metrics import mutual_info_score

from rungwatch.wearables.features import kernels, motion, papers
from rungwatch.wearables.features.shapes import Shapes
from rungwatch.wearables.features.summaries import Spectra
from rungwatch.wearables.ranking import merit

RATE = 52


@pytest.fixture
def windows():
    return np.random.default_rng(0).normal(0.3, 1, (6, 3, RATE)).astype(np.float32)


def assert_matches(found, names, windows, expected):
    found = found.reshape(*windows.shape[:2], -1)
    for at in np.ndindex(windows.shape[:2]):
        wanted = expected(windows[at].astype(float))
        assert dict(zip(names, found[at], strict=True)) == pytest.approx(wanted, rel=1e-4, abs=1e-5)


def test_coniot_matches_scipy(windows):
    def expected(x):
        summary, (lower, median, upper) = stats.describe(x, ddof=0), stats.scoreatpercentile(x, [25, 50, 75])
        values = summary.mean, median, summary.variance, lower, upper, *summary.minmax
        return dict(zip(papers.CONIOT, values, strict=True))

    assert_matches(papers.coniot(windows), papers.CONIOT, windows, expected)


def test_handy_matches_scipy(windows):
    def expected(x):
        spectrum = fft.rfft(x)[1:]
        size = np.abs(spectrum)
        hertz, power = signal.periodogram(x, RATE, scaling="spectrum")
        return {
            "mean": stats.tmean(x),
            "median": stats.scoreatpercentile(x, 50),
            "min": stats.tmin(x),
            "min_index": x.argmin(),
            "max": stats.tmax(x),
            "max_index": x.argmax(),
            "range": np.ptp(x),
            "rms": stats.pmean(np.abs(x), 2),
            "iqr": stats.iqr(x),
            "mad": stats.tmean(np.abs(x - x.mean())),
            "skewness": stats.skew(x),
            "kurtosis": stats.kurtosis(x),
            "entropy": stats.entropy(np.histogram(x, 10)[0], base=2),
            "energy": x @ x,
            "power": stats.moment(x, 2, center=0),
            "harmonic_mean": stats.hmean(np.abs(x)),
            "fft_mean": size.mean(),
            "fft_max": size.max(),
            "fft_min": size.min(),
            "fft_normalised": size.max() / size.sum(),
            "fft_energy": size @ size / len(x),
            "fft_phase": np.angle(spectrum[size.argmax()]),
            "fft_band_power": power[(hertz >= 0.5) & (hertz <= 6)].sum(),
        }

    assert (len(papers.HANDY_TIME), len(papers.HANDY_FREQUENCY)) == (16, 7)
    assert_matches(papers.handy(windows, RATE), papers.STATISTICS["handy"], windows, expected)


def test_physio_matches_scipy(windows):
    def expected(x):
        values = (
            stats.tmean(x),
            stats.mode(x).mode,
            np.median(x),
            stats.tmax(x),
            stats.tmin(x),
            stats.tvar(x, ddof=0),
        )
        return dict(zip(papers.PHYSIO, values, strict=True))

    assert_matches(papers.physio(windows.round(1)), papers.PHYSIO, windows.round(1), expected)


def test_the_low_pass_keeps_10_hz_and_removes_40_hz():
    slow, fast = np.sin(2 * np.pi * np.outer([10, 40], np.arange(500) / 100))
    assert np.abs(papers.low_pass((slow + fast)[None], 100)[0] - slow)[30:-30].max() < 0.01


def test_moments_match_scipy(windows):
    rows, steps = windows[0], np.diff(windows[0])
    expected = (
        rows.mean(1),
        rows.std(1),
        stats.skew(rows, 1),
        stats.kurtosis(rows, 1) + 3,
        stats.moment(steps, 3, 1, center=0) / stats.moment(steps, 2, 1, center=0) ** 1.5,
    )
    np.testing.assert_allclose(kernels.moments(rows), expected, atol=1e-4)


def test_orientations_match_scipy(windows):
    gyro, turn = windows[0].T, Rotation.identity()
    for step in (gyro[1:] + gyro[:-1]) / 2 / RATE:
        turn *= Rotation.from_rotvec(step)
    np.testing.assert_allclose(kernels.orientations(windows, RATE)[0, :, :, -1], turn.as_matrix(), atol=1e-5)


def test_filter_responses_match_plain_correlation(windows):
    random = np.random.default_rng(1)
    taps, levels = random.normal(size=(2, 2, 9)).astype(np.float32), np.float32([[-1, 0.5, 1], [0, 2, -3]])
    sources, gaps = np.array([[0, 2], [1, 0]]), np.array([1, 4])
    found = kernels.shares_above(windows, taps, sources, gaps, levels)
    for w, k in np.ndindex(len(windows), 2):
        spread = signal.upfirdn([1], taps[k], up=gaps[k])
        output = sum(
            np.correlate(windows[w, source], row) for source, row in zip(sources[k], spread, strict=True)
        )
        np.testing.assert_allclose(found[w, k], (output[:, None] > levels[k]).mean(0), atol=1e-6)


def test_body_features_do_not_depend_on_how_a_sensor_is_worn(windows):
    def described(acc, gyro):
        spectra, tracked = Spectra(RATE, RATE), motion.track(acc, kernels.orientations(gyro, RATE))
        upright = motion.upright(acc, gyro, tracked)
        parts = (
            motion.body_features(acc, gyro, spectra),
            motion.ground_features(upright, tracked, spectra, RATE),
        )
        return np.hstack([*parts, Shapes(5, RATE, RATE).following(upright)])

    acc, gyro, turn = (
        windows[:3],
        windows[3:],
        Rotation.from_rotvec([1, 2, 0.5]).as_matrix().astype(np.float32),
    )
    np.testing.assert_allclose(described(turn @ acc, turn @ gyro), described(acc, gyro), atol=0.01)


def test_rankings_match_scipy_and_scikit_learn():
    random = np.random.default_rng(0)
    truth = random.integers(3, size=200)
    values = truth + random.normal(size=200)
    quartile = stats.rankdata(values, "ordinal") - 1
    quartile //= 50
    gain = mutual_info_score(truth, quartile) / np.log(2)
    anova = stats.f_oneway(*(values[truth == kind] for kind in range(3))).statistic
    chi_squared = stats.chi2_contingency(stats.contingency.crosstab(quartile, truth).count).statistic
    assert merit(values, truth) == pytest.approx((gain, gain / 2, anova, chi_squared))
    assert merit(np.ones(200), truth) == pytest.approx((0, 0, 0, 0), abs=1e-9)
