//! Cutting a TOML file into chunks that each parse by themselves, so that an edit costs the same in a file
//! of any size and leaves every other byte alone.

use std::ops::Range;

use rustc_hash::FxHashMap;
use toml_parser::lexer::TokenKind;

/// A header, from the blank lines and comments above it.
struct Header<'a> {
    start: usize,
    /// Its first key.
    head: &'a str,
    is_list: bool,
    is_nested: bool,
}

/// The first chunk has the keys before any header, and may be empty. Each other is a top-level table or one
/// item of a top-level list, with the tables within it. Comments at the end are a chunk too.
pub(super) fn split(text: &str) -> Vec<Range<usize>> {
    let (headers, end) = headers(text);
    let (mut starts, mut lists) = (vec![(0, "")], FxHashMap::default());
    for Header { start, head, is_list, is_nested } in headers {
        match lists.get(head).filter(|_| is_nested) {
            // It belongs to the list's latest item, whatever has come between.
            Some(owner) => starts.truncate(owner + 1),
            None if is_nested && starts.last().is_some_and(|(_, last)| *last == head) => {}
            None => starts.push((start, head)),
        }
        lists.values_mut().for_each(|owner: &mut usize| *owner = (*owner).min(starts.len() - 1));
        if is_list && !is_nested {
            lists.insert(head, starts.len() - 1);
        }
    }
    let starts =
        starts.into_iter().map(|(start, _)| start).chain((end < text.len()).then_some(end));
    let bounds = Vec::from_iter(starts.chain([text.len()]));
    bounds.windows(2).map(|ends| ends[0]..ends[1]).collect()
}

/// Also returns where the last line that is more than a comment ends.
fn headers(text: &str) -> (Vec<Header<'_>>, usize) {
    let (mut headers, mut depth, mut content_end) = (Vec::<Header<'_>>::new(), 0usize, 0);
    let (mut is_blank, mut is_header) = (true, false);
    for token in toml_parser::Source::new(text).lex() {
        let (kind, span) = (token.kind(), token.span());
        match (kind, headers.last_mut().filter(|_| is_header)) {
            (TokenKind::Whitespace | TokenKind::Comment, _) => continue,
            (TokenKind::Newline | TokenKind::Eof, _) => {
                if depth == 0 || kind == TokenKind::Eof {
                    content_end = if is_blank { content_end } else { span.end() };
                    (is_blank, is_header) = (true, false);
                }
                continue;
            }
            (TokenKind::LeftSquareBracket, Some(header)) => header.is_list = true,
            (TokenKind::LeftSquareBracket, None) if is_blank => {
                headers.push(Header {
                    start: content_end,
                    head: "",
                    is_list: false,
                    is_nested: false,
                });
                is_header = true;
            }
            (TokenKind::RightSquareBracket, Some(_)) => {}
            (TokenKind::Dot, Some(header)) => header.is_nested = true,
            (_, Some(header)) if header.head.is_empty() => {
                header.head = text[span.start()..span.end()].trim_matches(['"', '\''])
            }
            (TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket, None) => depth += 1,
            (TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket, None) => {
                depth = depth.saturating_sub(1)
            }
            _ => {}
        }
        is_blank = false;
    }
    (headers, content_end)
}

/// The comments that have a line to themselves.
pub(super) fn comment_lines(text: &str) -> Vec<&str> {
    let comments =
        toml_parser::Source::new(text).lex().filter(|token| token.kind() == TokenKind::Comment);
    let is_alone = |start: usize| {
        text[..start].rsplit('\n').next().is_some_and(|before| before.trim().is_empty())
    };
    comments
        .map(|token| token.span())
        .filter(|span| is_alone(span.start()))
        .map(|span| &text[span.start()..span.end()])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_end_at_top_level_tables_and_nowhere_else() {
        for chunks in [
            &[""][..],
            &["", "[a]\nx = 1"],
            &[
                "# Top.\nx = [\n[1],\n  [2]]\n",
                "\n# About a.\n[[a]]\n[a.b]\n[[a.c]]\n",
                "[[ 'a' ]] # Here.\n",
                "\n# End.\n",
            ],
            &["x = '''\n[no]\n'''\ny = \"[\"\n", "[t]\n[[t.l]]\n", "[[a]]\n", "[[t.l]]\n"],
            &["", "[[a]]\n[sky]\n[[b]]\n[a.body]\n[c]\n[b.x]\n", "[[a]]\n"],
        ] {
            let text = chunks.concat();
            assert_eq!(Vec::from_iter(split(&text).into_iter().map(|range| &text[range])), chunks);
        }
    }
}
