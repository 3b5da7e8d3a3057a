from astral_allennlp.cli.commands.models.cache import cache


def test_clearing_the_cache_spares_the_users_own_files(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("ASTRAL_CACHE", str(tmp_path))
    (tmp_path / "features/v1-0123456789abcdef0123").mkdir(parents=True)
    (tmp_path / "features/v1-0123456789abcdef0123/entry").write_bytes(bytes(2000))
    (tmp_path / "features/mine.csv").write_text("mine")
    cache()
    assert capsys.readouterr().out == f"{tmp_path}: 2.0 kB\n"
    cache(clear=True)
    assert [path.name for path in tmp_path.glob("*/*")] == ["mine.csv"]
