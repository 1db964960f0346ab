//! Giving written TOML a new value, while all that has not changed stays as it was written.

use toml_edit::{Array, Item, Table, TableLike};

use crate::value::Value;

/// Its keys become those of `new`, but for the `spared`.
pub(super) fn assign_table(table: &mut dyn TableLike, new: &Value, spared: &[&str]) {
    let has_gone = |key: &&str| new.get(key).is_none() && !spared.contains(key);
    let gone = Vec::from_iter(table.iter().map(|(key, _)| key).filter(has_gone).map(str::to_owned));
    gone.iter().for_each(|key| _ = table.remove(key));
    for (key, value) in new.entries() {
        match table.get_mut(key).filter(|item| !item.is_none()) {
            Some(item) => assign_item(item, value),
            None => _ = table.insert(key, Item::Value(value.to_toml())),
        }
    }
}

/// The same, with the spaces within its braces in order.
pub(super) fn assign_inline(table: &mut toml_edit::InlineTable, new: &Value, spared: &[&str]) {
    let last = |table: &toml_edit::InlineTable| table.iter().last().map(|(key, _)| key.to_owned());
    let before = last(table);
    assign_table(table, new, spared);
    let is_no_longer_last = before != last(table);
    if let Some(value) = before.and_then(|key| table.get_mut(&key)).filter(|_| is_no_longer_last)
        && value.decor().suffix().is_some_and(|space| space.as_str() == Some(" "))
    {
        value.decor_mut().set_suffix("");
    }
}

fn assign_item(item: &mut Item, new: &Value) {
    let are_tables = |items: &[Value]| {
        !items.is_empty() && items.iter().all(|item| matches!(item, Value::Table(_)))
    };
    match (item, new) {
        (Item::Value(old), _) => assign_value(old, new),
        (Item::Table(old), Value::Table(entries)) if !entries.is_empty() || !old.is_dotted() => {
            assign_table(old, new, &[]);
            old.set_implicit(old.is_implicit() && !entries.is_empty());
        }
        (Item::ArrayOfTables(old), Value::List(items)) if are_tables(items) => {
            (items.len()..old.len()).rev().for_each(|extra| _ = old.remove(extra));
            (old.len()..items.len()).for_each(|_| old.push(Table::new()));
            old.iter_mut().zip(items).for_each(|(table, item)| assign_table(table, item, &[]));
        }
        (item, _) => *item = Item::Value(new.to_toml()),
    }
}

fn assign_value(old: &mut toml_edit::Value, new: &Value) {
    match (old, new) {
        (toml_edit::Value::InlineTable(table), Value::Table(_)) => assign_inline(table, new, &[]),
        (toml_edit::Value::Array(list), Value::List(items)) => assign_list(list, items),
        (old, _) if Value::of_toml(old) == *new => {}
        (old, _) => {
            let decor = old.decor().clone();
            *old = new.to_toml();
            *old.decor_mut() = decor;
        }
    }
}

/// Items come and go where the two lists first differ, so the others keep their comments.
pub(super) fn assign_list(list: &mut Array, items: &[Value]) {
    let first =
        list.iter().zip(items).take_while(|(old, new)| Value::of_toml(old) == **new).count();
    while list.len() > items.len() {
        let decor = list.remove(first).decor().clone();
        // What comes before an item is the line break, and the comment that ends the line before.
        if let (Some(next), Some(before)) = (list.get_mut(first), decor.prefix()) {
            next.decor_mut().set_prefix(before.clone());
        }
    }
    for item in items[first..first + items.len() - list.len()].iter().rev() {
        let before = list.iter().last().and_then(|last| last.decor().prefix()?.as_str());
        let indent =
            before.and_then(|before| before.rfind('\n').map(|start| before[start..].to_owned()));
        let space = indent.unwrap_or_else(|| if first == 0 { "" } else { " " }.into());
        if let Some(last) = list
            .iter_mut()
            .last()
            .filter(|last| last.decor().suffix().is_some_and(|after| after.as_str() == Some(" ")))
        {
            last.decor_mut().set_suffix("");
        }
        list.insert_formatted(first, item.to_toml().decorated(space, ""));
    }
    list.iter_mut().zip(items).skip(first).for_each(|(old, new)| assign_value(old, new));
}
