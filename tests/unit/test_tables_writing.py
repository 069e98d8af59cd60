import json

import openpyxl
import pyarrow.parquet as pq
import pytest

from tactful.errors import InvalidInputError
from tactful_gateway.cli.tables import open_output, open_table, parquet, xlsx

AWKWARD_TEXTS = [
    *[
        "Привет 🙂",
        "NA",
        "007",
        "",
        " spaced ",
        "a,b;c\td",
        "two\nlines",
        "a\tb\nc\td",
        "a\rb\r\nc",
        '"',
        '"a" b',
        "\x00\x1b",
    ],
    *["=1+1", "'=1+1", "''@x", "- да", "-5", "'-5", "'tis", "\tx", "#N/A", "_x000D_", "_x005F_", "_x000D\r"],
]


def write(path, rows, result_columns, **options):
    columns = list({name: None for cells, _ in rows for name in cells})
    with open_output(path, columns, result_columns, **options) as writer:
        for cells, result in rows:
            writer.write(cells, result)


def read(path):
    with open_table(path, {"text": ["text"]}) as table:
        return [row.cells for row in table]


@pytest.mark.parametrize("suffix", ["csv", "TSV", "csv.gz", "jsonl", "jsonl.gz", "parquet", "xlsx"])
def test_texts_read_back_the_same(tmp_path, suffix):
    path = tmp_path / f"out.{suffix}"
    write(path, [({"text": text}, {"rewrite": text + "."}) for text in AWKWARD_TEXTS], {"rewrite": str})
    assert read(path) == [{"text": text, "rewrite": text + "."} for text in AWKWARD_TEXTS]
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "parquet", "txt"])
def test_blank_rows_read_back(tmp_path, suffix):
    path = tmp_path / f"out.{suffix}"
    write(path, [({"text": text}, {"rewrite": text}) for text in ("", " ", "a")], {"rewrite": str})
    assert [cells["text"] for cells in read(path)] == ["", " ", "a"]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_no_rows(tmp_path, suffix):
    with open_output(tmp_path / f"out.{suffix}", ["text"], {"spans": list}):
        pass
    assert read(tmp_path / f"out.{suffix}") == []


def test_values_in_a_flat_file(tmp_path):
    result = {"j": -0.5, "flagged": True, "labels": ["мат"], "suggestion": None}
    kinds = {"j": float, "flagged": bool, "labels": list, "suggestion": str}
    write(tmp_path / "out.csv", [({"text": "=A1", "@id": "+7"}, result)], kinds)
    expected = 'text,\'@id,j,flagged,labels,suggestion\n\'=A1,+7,-0.5,true,"[""мат""]",\n'
    assert (tmp_path / "out.csv").read_bytes() == expected.encode()


def test_standard_output_is_strict_json_and_keeps_input_columns(capsys):
    cells = {"text": "да", "J": 1, "tactful_j": 2}
    write(None, [(cells, {"j": 0.5, "sim": float("nan")})], {"j": float, "sim": float})
    assert json.loads(capsys.readouterr().out) == {**cells, "tactful_tactful_j": 0.5, "sim": None}


@pytest.mark.parametrize(("name", "late_column"), [("out.csv", "id"), ("out.jsonl", "j")])
def test_a_late_column_is_not_lost(tmp_path, name, late_column):
    output = open_output(tmp_path / name, ["text"], {"j": float})
    with pytest.raises(InvalidInputError, match=r"row 1: .* first row lacks"), output as writer:
        writer.write({"text": "a", late_column: 1}, {"j": 0.5})


def test_parquet_types_come_from_all_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "BATCH_ROWS", 1)
    spans = [{"start": 0, "end": 1}]
    rows = [
        ({"text": "a", "late": None, "mixed": 1, "empty": {}}, {"spans": []}),
        ({"text": "b", "late": 5, "mixed": "x", "empty": {}}, {"spans": spans}),
    ]
    write(tmp_path / "out.parquet", rows, {"spans": list, "j": float})
    assert read(tmp_path / "out.parquet") == [
        {"text": "a", "late": None, "mixed": "1", "empty": "{}", "spans": [], "j": None},
        {"text": "b", "late": 5, "mixed": "x", "empty": "{}", "spans": spans, "j": None},
    ]
    assert pq.read_schema(tmp_path / "out.parquet").field("j").type == "double"


def test_xlsx_holds_no_formulas(tmp_path):
    write(tmp_path / "out.xlsx", [({"text": "=1+1", "id": 10**18 + 1}, {"j": 0.5})], {"j": float})
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        ("=1+1", "s"),
        ("1000000000000000001", "s"),
        (0.5, "n"),
    ]


@pytest.mark.parametrize(
    ("name", "texts", "message"),
    [
        ("out.xlsx", ["🙂" * 16_384], "row 1: a cell holds 32,767"),
        ("out.xlsx", ["a", "b", "c"], "row 3: a sheet holds 3 rows"),
        ("out.txt", ["a\nb"], "row 1: a line break"),
    ],
)
def test_limits_are_errors_and_leave_nothing(tmp_path, monkeypatch, name, texts, message):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 3)
    with pytest.raises(InvalidInputError, match=message):
        write(tmp_path / name, [({"text": "a"}, {"rewrite": text}) for text in texts], {"rewrite": str})
    assert list(tmp_path.iterdir()) == []


def test_refusals_come_before_any_work(tmp_path):
    (tmp_path / "out.csv").touch()
    with pytest.raises(InvalidInputError, match="--overwrite"):
        open_output(tmp_path / "out.csv", ["text"], {})
    with pytest.raises(InvalidInputError, match="no known format"):
        open_output(tmp_path / "out.doc", ["text"], {})
    with pytest.raises(InvalidInputError, match="cannot be written"):
        write(tmp_path / "absent" / "out.csv", [], {"j": float})


def test_the_old_file_stays_until_success(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), open_output(path, ["text"], {}, overwrite=True) as writer:
        writer.write({"text": "a"}, {})
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
    write(path, [({"text": "new"}, {})], {}, overwrite=True)
    assert path.read_text() == "text\nnew\n"
