import gzip
import io
import os
import sys
from pathlib import Path

import openpyxl
import pytest

from tactful.errors import InvalidInputError, MissingExtraError
from tactful_gateway.cli.tables import formats, open_table

TEXT = {"text": ["text", "toxic_comment", "toxic"]}


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / name).write_bytes(gzip.compress(data) if name.lower().endswith(".gz") else data)
        return tmp_path / name

    return save


def texts(path, **options):
    with open_table(path, TEXT, **options) as table:
        return [row.fields["text"] for row in table]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.csv", 'id,text\n1,"да, нет"\n2,NA\n'),
        ("windows.CSV", '\ufeffid,text\r\n1,"да, нет"\r\n2,NA'),
        ("semicolons.csv", "id;text\n1;да, нет\n2;NA\n"),
        ("tabs.csv", "id\ttext\n1\tда, нет\n2\tNA\n"),
        ("commas.tsv", 'id,text\n1,"да, нет"\n2,NA\n'),
        ("hint.csv", "sep=;\nid;text\n1;да, нет\n2;NA\n"),
        ("header.tsv", " ID \t Toxic comment \n1\tда, нет\n2\tNA\n"),
        ("typed.csv", 'id, text\n1, "да, нет"\n2, NA\n'),
        ("empty-rows.csv", '\nid;text\n;\n1;да, нет\n\n"";""\n2;NA\n \n'),
        ("title.csv", 'Comments, March\n,\nid,text\n1,"да, нет"\n2,NA\n'),
        ("empty-columns.csv", "id;text;;\n1;да, нет;;\n2;NA;;\n"),
        ("wrapped-header.tsv", 'text\t"long\nname"\nда, нет\t1\nNA\t2\n'),
        ("one-column.csv", "text\nда, нет\nNA\n"),
        ("one-column-quoted.csv", 'text\n"да, нет"\nNA\n'),
        ("packed.tsv.GZ", "id\ttext\n1\tда, нет\n2\tNA\n"),
        ("objects.jsonl.gz", '\ufeff{"Text": "да, нет"}\r\n\n{"Text": "NA"}'),
        ("lines.txt", "\ufeffда, нет\r\nNA\r\n"),
    ],
)
def test_files_as_people_save_them(save, name, content):
    assert texts(save(name, content)) == ["да, нет", "NA"]


@pytest.mark.parametrize(
    "written",
    [
        ['"Hi" he said', "plain", 'a 5" nail'],
        ['"never closed', "plain", "last"],
        ['"opens here', "plain", 'closes here"'],
        ['"one', '"two', '"'],
    ],
)
@pytest.mark.parametrize("layout", ["{}\tx\n", "x\t{}\n"])
def test_stray_quotes_in_tsv_stay_in_the_text(save, written, layout):
    assert texts(save("a.tsv", "".join(map(layout.format, ["text", *written])))) == written


def test_ambiguous_quotes_in_tsv_are_reported(save, caplog):
    assert texts(save("a.tsv", 'id\ttext\n1\t"a\n2\tb"\n')) == ['"a', 'b"']
    assert "lines 2 to 3" in caplog.text


def test_quoted_tsv_keeps_line_breaks_and_line_numbers(save):
    path = save("a.tsv", 'id\ttext\n007\t"a ""b""\nc\td"\n2\t\n3\n')
    with open_table(path, TEXT, {"reference": ["reference"]}) as table:
        assert (table.columns, table.roles) == (["id", "text"], {"text": "text"})
        assert [(row.line, row.cells) for row in table] == [
            (2, {"id": "007", "text": 'a "b"\nc\td'}),
            (4, {"id": "2", "text": ""}),
            (5, {"id": "3", "text": ""}),
        ]


def test_roles_take_the_preferred_name(save):
    with open_table(save("a.csv", ",toxic,TEXT,ref\n0,1,hi,hello\n"), TEXT, {"reference": ["ref"]}) as table:
        assert table.columns == ["column_1", "toxic", "TEXT", "ref"]
        assert [row.fields for row in table] == [{"text": "hi", "reference": "hello"}]


def test_blank_and_long_texts(save):
    assert texts(save("a.txt", "a\n\nb\u2028c\n")) == ["a", "", "b\u2028c"]
    assert texts(save("a.csv", 'text\n""\n\n"Hi", he said\n')) == ["", '"Hi", he said']
    assert texts(save("a.jsonl", '{"text": null}\n')) == [""]
    assert texts(save("b.csv", f'id,text\n1,"{"x" * 200_000}"\n')) == ["x" * 200_000]


def test_jsonl_columns_come_from_every_row(save):
    with open_table(save("a.jsonl", '{"text": "a"}\n{"text": "b", "id": 2}\n'), TEXT) as table:
        assert table.columns == ["text", "id"]
        assert [row.cells for row in table] == [{"text": "a"}, {"text": "b", "id": 2}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "secret,1\nsecret,2\n", 'line 1: no column named "text" or'),
        ("a.csv", "comment,label\nsecret,toxic\nsecret,clean\n", "line 1: no column named"),
        ("a.csv", "", "no column named"),
        ("a.csv", "text,id,text\n", "line 1: columns 1 and 3 have the same name"),
        ("a.csv", "text,Text\n", '2 columns could be "text"'),
        ("a.csv", "id,text\n1,a\n2,secret, more\n", "line 3: 3 cells, but the header has 2"),
        ("a.csv", 'id,text\n1,"secret\n2,b\n', "line 2: a quoted cell does not end"),
        ("a.csv", 'id,text\n1,"secret\n2,"b"\n', "line 2: a quoted cell does not end"),
        ("a.csv", 'text,"id\nsecret,1\n', "line 1: a quoted cell does not end"),
        ("a.tsv", 'text\tid\n"secret\ncut', "line 2: a quoted cell does not end"),
        ("a.jsonl", '{"text": "a"}\n{"text": "secret\n', "line 2: bad JSON"),
        ("a.jsonl", '{"text": ["secret"]}\n', 'line 1: "text" is not a string'),
        ("a.jsonl", '{"text": "a"}\n{"body": "secret"}\n', 'line 2: the key "text" is missing'),
        ("a.jsonl", '{"text": "secret", "text": "b"}\n', "line 1: .*a key appears twice"),
        ("a.jsonl", '{"text": "secret\\ud83d"}\n', "line 1: .* surrogate"),
        ("a.jsonl", '"secret"\n', "line 1: this is not a JSON object"),
        ("a.txt", b"secret\n" * 5000 + "да".encode("cp1251"), "line 5001: .* --encoding"),
        ("a.xlsx", "secret", "not a readable xlsx"),
        ("a.parquet", "secret", "not readable Parquet"),
        ("a.doc", "secret", "--format"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_name_the_line_and_cause_but_not_the_text(save, name, content, message):
    with pytest.raises(InvalidInputError, match=message) as error:
        texts(save(name, content))
    assert "secret" not in str(error.value)


def test_unreadable_files(save, tmp_path):
    cut = save("cut.txt", gzip.compress(b"a\n" * 100)[:-10])
    with pytest.raises(InvalidInputError, match="cut short"):
        texts(cut, format="txt.gz")
    with pytest.raises(InvalidInputError, match="unknown --encoding"):
        texts(cut, encoding="russian")
    with pytest.raises(InvalidInputError, match="No such file"):
        texts(tmp_path / "absent.csv")


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16"])
def test_named_encoding(save, encoding):
    assert texts(save("a.csv", "id;text\n1;да\n".encode(encoding)), encoding=encoding) == ["да"]


def test_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me"])
    sheet = workbook.create_sheet()
    for row in (["Comments"], [], ["id", " Text"], [1, "007"], [], [2, 42], [3, None]):
        sheet.append(row)
    workbook.save(tmp_path / "a.xlsx")
    with open_table(tmp_path / "a.xlsx", TEXT) as table:
        assert [(row.line, row.fields["text"]) for row in table] == [(4, "007"), (6, "42"), (7, "")]
        assert table.fraction_read() == 1


@pytest.mark.parametrize(
    ("file_format", "data"), [(None, b"a\nb\n"), ("jsonl", b'{"text":"a"}\n{"text":"b"}')]
)
def test_standard_input(monkeypatch, file_format, data):
    read_end, write_end = os.pipe()
    os.write(write_end, data)
    os.close(write_end)
    with os.fdopen(read_end, "rb") as pipe:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(pipe))
        with open_table(Path("-"), TEXT, format=file_format) as table:
            assert [row.cells for row in table] == [{"text": "a"}, {"text": "b"}]
            assert table.fraction_read() is None
        assert not pipe.closed


def test_rows_stream(save):
    with open_table(save("a.tsv", "id\ttext\n" + "1\tsome words\n" * 20_000), TEXT) as table:
        rows = iter(table)
        next(rows)
        assert table.fraction_read() < 0.5
        assert sum(1 for _ in rows) == 19_999
        assert table.fraction_read() == 1


def test_missing_library_names_the_extra(monkeypatch):
    monkeypatch.setattr(formats, "find_spec", lambda name: None)
    with pytest.raises(MissingExtraError, match="tables"):
        texts(Path("a.parquet"))
