import pytest

from astral_allennlp.errors import AstralError
from astral_allennlp.index.merging.aliases import read_aliases
from astral_allennlp.index.merging.names import merge


@pytest.fixture
def read(tmp_path):
    def read(table):
        (tmp_path / "aliases.csv").write_text(table, encoding="utf-8")
        return read_aliases(tmp_path / "aliases.csv")

    return read


@pytest.fixture
def merged(read, records_of):
    """For each name, the records of its mentions."""

    def run(table, *texts):
        names = merge(records_of(*texts), read(table))
        return {name.name: [mention.record for mention in name.mentions] for name in names}

    return run


def test_a_row_joins_two_names_and_their_short_forms_follow(merged):
    texts = "[Bob Wells] or [Wells]", "[Robert Wells]", "[Dr BOB WELLS]", "[B. Wells]", "[Wells]"
    found = merged("variant,name\nbob wells,Robert Wells\n", *texts)
    assert found == {"Robert Wells": [0, 0, 1, 2, 3, 4]}


def test_a_row_joins_mentions_of_any_type_unless_it_names_one(merged):
    texts = "[Jordan]", "[Jordan|LOC]", "[Ana Souza]"
    assert merged("variant,name\nJordan,Ana Souza", *texts) == {"Ana Souza": [0, 1, 2]}
    found = merged("variant,name,label\nJordan,Ana Souza,per", *texts)
    assert found == {"Ana Souza": [0, 2], "Jordan": [1]}


@pytest.mark.parametrize("row", ["A. Silva,A. Silva", "A. Silva,"])
def test_a_variant_that_is_its_own_name_is_parted(merged, row):
    found = merged(f"variant,name\n{row}", "[Ana Silva] and [A. Silva]", "[A. Silva]")
    assert found == {"A. Silva": [0, 1], "Ana Silva": [0]}


def test_a_row_parts_companies_that_differ_in_their_legal_form(merged):
    texts = "[Acme Ltd.|ORG]", "[Acme Limited|ORG]", "[Acme Inc|ORG]"
    assert merged("variant,name\nAcme Ltd,Acme Ltd", *texts) == {
        "Acme Ltd": [0, 1],
        "Acme Inc": [2],
    }


def test_a_path_parts_two_people_of_one_name(merged):
    texts = "[John Smith] or [Smith]", "[John Smith] or [Smith]", "[John Smith]"
    found = merged("variant,name,path\nJohn Smith,John Smith (nurse),1.txt", *texts)
    assert found == {"John Smith": [0, 0, 2], "John Smith (nurse)": [1, 1]}


def test_a_variant_may_have_the_title_that_stands_before_the_mention(merged):
    found = merged("variant,name\nMrs Rao,Kiran Rao", "Mr [Rao]", "Mrs [Rao]")
    assert found == {"Mr Rao": [0], "Kiran Rao": [1]}


@pytest.mark.parametrize(
    "table",
    [
        "\ufeffName;Variant\r\nRobert Wells;Bob Wells\r\n;\r\n",
        "Our aliases\n\nvariant,name,note\n Bob  Wells ,Robert Wells,sure\n",
    ],
)
def test_the_table_is_read_as_a_spreadsheet_saves_it(read, table):
    assert [(row.variant, row.name) for row in read(table).rows] == [("Bob Wells", "Robert Wells")]


@pytest.mark.parametrize(
    "table, message",
    [
        ("Bob,Robert\n", "no column 'variant'.*Begin it with `variant,name`"),
        ("variant,name\nBob,Robert\nBOB,Rob\n", "csv:3: line 2 gives 'BOB' the name 'Robert'"),
        ("variant,name\nBob,Rob\nRob,Robert\n", "csv:3: 'Rob' is a variant here, and a name"),
        ("variant,name\n,Robert\n", "csv:2: the row gives no variant"),
        ("variant,name\nWells, Bob,Robert\n", "csv:2: the row has 3 cells"),
    ],
)
def test_a_table_that_cannot_be_followed_is_refused_with_its_line(read, table, message):
    with pytest.raises(AstralError, match=message):
        read(table)
