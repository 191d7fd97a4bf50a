use std::io::{Cursor, read_to_string};

use reach::skill;

#[test]
fn the_skill_holds_every_rule_of_the_guide_under_a_valid_header() {
    let text = skill::text();
    let lines: Vec<_> = text.lines().collect();
    assert_eq!([lines[0], lines[1], lines[3]], ["---", "name: nightwarden", "---"]);
    let description = lines[2].strip_prefix("description: ").unwrap();
    assert!(description.len() <= 1024 && !description.contains([':', '#', '<']), "not plain YAML");
    assert!(text.contains("\nYou are operating"));
    let rules: Vec<_> = lines.iter().filter_map(|line| line.strip_prefix("- ")).collect();
    assert!(rules.len() > 10);
    assert_eq!(rules, trust::guide::rules());
}

#[test]
fn the_zip_holds_the_skill_in_a_folder_of_its_name() {
    let mut archive = zip::ZipArchive::new(Cursor::new(skill::zip().unwrap())).unwrap();
    assert_eq!(archive.len(), 1);
    assert_eq!(read_to_string(archive.by_name("nightwarden/SKILL.md").unwrap()).unwrap(), skill::text());
}
