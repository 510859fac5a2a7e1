# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Names that are chosen to do harm.

# escapes NAME TEXT JSON: how every output shows NAME.
escapes()
{
	hostile "<$1>"
	expect 0 report recording
	same "$(grep -oF "<$2>" out | wc -l)" 5
	expect 0 report --samples recording
	same "$(grep -oF "<$2>" out | wc -l)" 5
	expect 0 trace -i recording
	same "$(grep -oF "<$2>" out | wc -l)" $((5 + (version > 1)))
	expect 0 report --json recording
	same "$(grep -oF "\"<$3>\"" out | wc -l)" 4
	expect 0 trace --json -i recording
	same "$(grep -oF "\"<$3>\"" out | wc -l)" $((5 + (version > 1)))
}

both_line_breaks_and_tabs_are_escaped()
{
	escapes 'a%0a%09%0d' 'a\n\t\x0d' 'a\u000a\u0009\u000d'
	escapes '%e2%80%a8' '\xe2\x80\xa8' '\u2028'
}

both_terminal_controls_are_escaped()
{
	escapes '%1b[2J%07%7f' '\x1b[2J\x07\x7f' '\u001b[2J\u0007\u007f'
	escapes '%c2%9b' '\xc2\x9b' '\u009b'
	escapes '%e2%80%ae' '\xe2\x80\xae' '\u202e'
}

both_backslashes_and_quotes_cannot_forge_an_escape()
{
	escapes '\n"' '\\n"' '\\n\"'
}

both_invalid_UTF8_is_escaped()
{
	escapes '%c0%af' '\xc0\xaf' '\ufffd\ufffd'			# too long a form
	escapes '%ed%a0%80' '\xed\xa0\x80' '\ufffd\ufffd\ufffd'		# a surrogate
	escapes '%f4%90%80%80' '\xf4\x90\x80\x80' '\ufffd\ufffd\ufffd\ufffd'
	escapes '%ff%e2%82' '\xff\xe2\x82' '\ufffd\ufffd\ufffd'		# cut short
	has out '"name_hex":"3cffe2823e"'
}

both_valid_UTF8_is_left_alone()
{
	local text=$'\xc3\xa9\xe2\x82\xac\xf0\x9f\x90\xa7'

	escapes "$text" "$text" "$text"
}

case_error_messages_are_escaped()
{
	refused 'a\x1b\nb: No such file' report $'a\e\nb'
}
