from astral_allennlp.text.direction import direction_marks, is_right_to_left

LEFT_TO_RIGHT, RIGHT_TO_LEFT, ARABIC = "\u200e", "\u200f", "\u061c"


def test_each_mark_has_the_direction_of_the_last_letter_on_its_line():
    text = "Ana דוד 12 حيفا\n34"
    marks = direction_marks(text, [3, 7, 10, 15, 18])
    assert list(marks) == [LEFT_TO_RIGHT, RIGHT_TO_LEFT, RIGHT_TO_LEFT, ARABIC, ""]


def test_text_in_one_direction_needs_no_marks():
    assert list(direction_marks("Ana 李", [3, 5])) == ["", ""]


def test_most_words_set_the_direction_and_then_the_first_but_digits_do_not():
    texts = "12 (דוד) Ana", "12 Ana דוד", "12", "Ana פגשה את דוד"
    assert list(map(is_right_to_left, texts)) == [True, False, False, True]
