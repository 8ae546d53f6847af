import pytest
from database_support import Database


@pytest.fixture
def sqlite(tmp_path):
    database = Database("sqlite", f"sqlite:///{tmp_path / 'shop.db'}")
    yield database
    database.engine.dispose()


@pytest.fixture(scope="session")
def _postgres(postgresql):
    database = Database("postgresql", postgresql.url())
    yield database
    database.engine.dispose()


@pytest.fixture
def postgres(_postgres):
    _postgres.run("DROP SCHEMA IF EXISTS public, sales CASCADE", "CREATE SCHEMA public")
    return _postgres


@pytest.fixture
def mysql(request):
    """Only the tables that a test makes are dropped."""
    from sqlalchemy import MetaData

    if not (url := request.config.getoption("--mysql")):
        pytest.skip("needs --mysql=ADDRESS")
    database = Database("mysql", url)
    assert not database.run("SHOW TABLES"), "--mysql must name an empty database"
    yield database
    (tables := MetaData()).reflect(database.engine)
    tables.drop_all(database.engine)
    database.engine.dispose()


def pytest_generate_tests(metafunc):
    if "database" in metafunc.fixturenames:
        systems = ["sqlite", "postgres", *["mysql"] * bool(metafunc.config.getoption("--mysql"))]
        metafunc.parametrize("database", systems, indirect=True)


@pytest.fixture
def database(request):
    return request.getfixturevalue(request.param)
