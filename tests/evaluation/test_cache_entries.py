from lexprobe.scoring.catalog import find_task


def test_clearing_the_cache_spares_a_users_own_data_and_models(cli, own_cache):
    download = own_cache / "data" / find_task("battig").sources[0].file
    own = [
        own_cache / "data/corpus/a.txt",
        own_cache / "models/mine@v2/config.json",
        download.parent / "notes",
    ]
    for path in (download, *own):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("text")
    assert cli("cache", "clear")[:2] == (0, "Freed 4 bytes.\n")
    assert [path.exists() for path in (download, *own)] == [False, True, True, True]
