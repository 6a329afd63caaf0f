import mmap
import sys

import psutil
import pytest

from surehand.models.embedded import machine
from surehand.models.embedded.machine import FreeCores, Load, cpu_quota, release_mapped


def test_container_quota(tmp_path):
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert cpu_quota(tmp_path) == float("inf")
    (tmp_path / "cpu.max").write_text("250000 100000\n")
    assert cpu_quota(tmp_path) == 2.5


def follow(monkeypatch, most, cpus, taken):
    """The threads after each second, in which other programs took that many cores."""
    loads = [Load(second - 100, cpus, sum(taken[:second])) for second in range(len(taken) + 1)]
    monkeypatch.setattr(machine, "read_load", iter(loads).__next__)
    cores = FreeCores(most)
    return [cores.count() for _ in taken]


def test_threads_give_way_to_a_busy_program_and_come_back(monkeypatch):
    assert follow(monkeypatch, most=2, cpus=2, taken=[0, 0.1, 0.67, 1, 0]) == [2, 2, 1, 1, 2]


def test_a_busy_program_on_a_spare_cpu_costs_no_thread(monkeypatch):
    assert follow(monkeypatch, most=4, cpus=8, taken=[1, 4, 6, 8]) == [4, 4, 2, 1]


def test_a_system_that_reports_no_load_keeps_all_threads(monkeypatch):
    assert follow(monkeypatch, most=2, cpus=2, taken=[-2]) == [2]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux is advised")
def test_a_released_file_is_not_held_and_still_reads(tmp_path):
    file = tmp_path / "模型 (1).gguf"
    file.write_bytes(b"w" * 2**20)

    def held():
        return next(region.rss for region in psutil.Process().memory_maps() if region.path == str(file))

    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
        assert mapped[:] == file.read_bytes()
        assert held() == 2**20
        release_mapped(file)
        assert held() == 0
        assert mapped[:] == file.read_bytes()
