import logging

from astral_allennlp import messages
from astral_allennlp.messages import log, progress


def test_messages_reach_standard_error_only_until_a_program_sets_up_logging(capsys, monkeypatch):
    log.warning("handled by pytest")
    monkeypatch.setattr(logging.getLogger(), "handlers", [])
    log.info("100% read")
    log.warning("left out")
    assert capsys.readouterr() == ("", "100% read\nwarning: left out\n")


def test_with_no_terminal_long_work_logs_plain_lines_and_short_work_none(caplog, monkeypatch):
    assert list(progress("reading", "files", "abc")) == ["a", "b", "c"]
    assert not caplog.messages
    monkeypatch.setattr(messages, "_LINE_INTERVAL", 0)
    list(progress("reading", "files", "abc"))
    assert any(line.startswith("reading:  67% 2/3") for line in caplog.messages)
    assert all(line.isprintable() for line in caplog.messages)
