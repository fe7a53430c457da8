//! The worker writes a query, and we run it.

use delegate_core::{Kind, Outcome, OutcomeStatus, Task, report};
use delegate_tests::tables::{FORMATS, rows_of, separated, xlsx};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{Scene, look};

const SALES: &str = "Country|Profit|Day\nFrance|1200.5|2024-03-01\nPeru|300|2024-03-13\nfrance |-200|2024-04-02";
const BY_COUNTRY: &str = "SELECT Country, SUM(Profit) FROM sales GROUP BY 1 ORDER BY 2 DESC";

async fn ask(name: &str, table: impl AsRef<[u8]>, queries: &[&str], answer: &str) -> (Scene, Outcome) {
    let scene =
        Scene::new([look(queries.iter().map(|sql| json!({ "sql": sql })).collect()), json!({ "answer": answer })]);
    scene.rig.write(name.split(':').next().unwrap(), table);
    let task = Task::new(Kind::Extract, "Which country leads?").workspace(scene.rig.home.project()).file(name);
    let outcome = scene.rig.delegate.run(&task).await;
    (scene, outcome.unwrap_or_default())
}

async fn rows(table: &str, sql: &str) -> (Value, String) {
    let (scene, outcome) = ask("sales.csv", table, &[sql], "See the rows.").await;
    let computed = outcome.computed.first().unwrap_or_else(|| panic!("{}", scene.found()));
    (json!(computed.rows), computed.notes.join("\n"))
}

#[test]
fn every_format_gives_the_same_sums_and_they_need_no_quote() {
    for (name, write) in
        FORMATS.iter().filter(|(name, _)| ["a.csv", "b.CSV", "a.tsv", "a.jsonl", "a.xlsx"].contains(name))
    {
        let (home, name) = (crate::home(), format!("sales{}", &name[1..]));
        home.write(&name, write(&rows_of(SALES)));
        let answer = json!({ "answer": "France leads with 1,000.5 [1], and Peru has 400." });
        home.script("", json!([{ "reply": look(json!([{ "sql": BY_COUNTRY }])) }, { "reply": answer }]));
        let result = home.json(0, &["run", "Which country leads?", &name]);
        let computed = &result["computed"][0];
        assert_eq!(
            (&computed["rows"], &computed["over"]),
            (&json!([["France", 1000.5], ["Peru", 300]]), &json!({ "sales": 3 })),
            "{name}"
        );
        assert_eq!(result["answer"], "France leads with 1,000.5, and Peru has 400 [not in the quotes: 400].");
    }
}

#[tokio::test]
async fn a_table_that_is_too_large_to_read_is_described_and_the_reply_shows_the_query() {
    let table = "Country,Profit\n".to_owned() + &"France,2.5\nPeru,1\n".repeat(5_000);
    let (scene, outcome) = ask("sales.csv", table, &[BY_COUNTRY], "France, with 12.5 thousand.").await;
    let first = &scene.prompts()[0];
    assert!(
        first.len() < 6_000
            && first.contains("has 10000 rows.\n\"Country\" text, such as 'France', 'Peru'\n\"Profit\" number"),
        "{first}"
    );
    let reply = report::outcome(&outcome, 12_000, None);
    let expected = format!(
        "Run by us over 10000 rows of sales, giving 2 rows: {BY_COUNTRY}\n  Country | SUM(Profit)\n  France | 12500\n"
    );
    assert!(
        outcome.status == OutcomeStatus::Complete && outcome.unsupported.is_empty() && reply.contains(&expected),
        "{reply}"
    );
}

#[tokio::test]
async fn a_cell_that_is_no_number_is_counted_and_never_taken_for_zero() {
    let table = "Item,Price\na,\"$1,200\"\nb,(200)\nc,n/a\nd,€5\ne,$500\nf,\n";
    let (rows, notes) = rows(table, "SELECT AVG(Price), COUNT(*), MAX(\"Price:text\") FROM sales").await;
    assert_eq!(rows, json!([[500, 6, "€5"]]));
    assert_eq!(notes, "Left out as no number in $: 2 cells of \"Price\", first \"n/a\" in line 4.");
}

#[tokio::test]
async fn totals_and_notes_are_no_data_but_a_company_called_total_is() {
    let table = "Oil\n\nFirm,Sales\nShell,10\nTotal,7\nEni,3\nEurope total,20\nExxon,9\nGrand total,29\nSource: us\n";
    let (rows, notes) = rows(table, "SELECT SUM(Sales), COUNT(*) FROM sales").await;
    assert_eq!(rows, json!([[29, 4]]), "{notes}");
    assert!(notes.contains("3 rows of \"sales\", in line 7, 9, 10.") && notes.contains("Kept as data"), "{notes}");
}

#[tokio::test]
async fn dates_are_read_in_the_order_that_their_column_shows_or_not_at_all() {
    let sql = "SELECT Day FROM sales ORDER BY Day";
    let clear = rows("Name,Day\na,03/02/2024\nb,13/01/2024 2:05 pm\nc,2024年3月1日\nd,\"May 4, 2023\"\n", sql).await;
    assert_eq!(clear.0, json!([["2023-05-04"], ["2024-01-13 14:05"], ["2024-02-03"], ["2024-03-01"]]));
    let unclear = rows("Name,Day\na,03/02/2024\nb,04/01/2024\n", sql).await;
    assert!(unclear.0[0][0] == "03/02/2024" && unclear.1.contains("day or the month"), "{unclear:?}");
}

#[tokio::test]
async fn a_query_can_only_read_the_masked_rows_of_its_task() {
    let table = "User,Password,Logins\nann,Marmot7Quill2024,1\nbob,Heron5Maple1999,2\ncy,Otter3Birch2001,4\n";
    let queries = [
        "SELECT COUNT(*) FROM sales WHERE Password LIKE 'Marmot%'",
        "SELECT SUM(Logins) FROM sales a JOIN (SELECT User FROM sales) USING (User)",
        "DELETE FROM sales",
        "ATTACH 'sales.db' AS other",
        "SELECT 1 FROM sales; DROP TABLE sales",
        "SELECT 42 AS sales",
        "SELECT SUM(\"Login\") FROM sales",
        "SELECT zeroblob(1e9) FROM sales",
    ];
    let (scene, outcome) = ask("sales.csv:2-3", table, &queries, "None.").await;
    assert_eq!(
        Vec::from_iter(outcome.computed.iter().map(|own| json!(own.rows))),
        [json!([[0]]), json!([[3]])],
        "{}",
        scene.found()
    );
    assert!(
        !scene.prompts().concat().contains("Quill") && !scene.prompts().concat().contains("cy |"),
        "{}",
        scene.prompts()[1]
    );
}

#[test]
fn each_sheet_is_a_table() {
    let home = crate::home();
    home.write("sales.xlsx", xlsx(&[("Q3", &rows_of(SALES)), ("Q4", &rows_of("Country|Profit\nPeru|50"))]));
    let sql = "SELECT a.Profit / b.Profit FROM \"sales.Q3\" a JOIN \"sales.Q4\" b ON a.Country = b.Country";
    home.script("", json!([{ "reply": look(json!([{ "sql": sql }])) }, { "reply": { "answer": "6 times." } }]));
    assert_eq!(home.json(0, &["run", "How many times?", "sales.xlsx"])["computed"][0]["rows"], json!([[6]]));
}

/// Cents as people type them, with a decimal point or a decimal comma.
fn typed(cents: i64, style: u8, has_comma: bool) -> String {
    let (whole, fraction) = (cents.abs() / 100, cents.abs() % 100);
    let (thousands, point) = if has_comma { ('.', ',') } else { (',', '.') };
    let grouped = if whole < 1_000 || style.is_multiple_of(2) {
        whole.to_string()
    } else {
        format!("{}{thousands}{:03}", whole / 1_000, whole % 1_000)
    };
    let size = format!("{}{grouped}{point}{fraction:02}", if style.is_multiple_of(3) { "€" } else { "" });
    match (cents < 0, style / 6) {
        (false, _) => format!(" {size}"),
        (true, 0) => format!("({size})"),
        (true, _) => format!("-{size}"),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn sums_and_counts_of_an_untidy_table_are_those_of_a_plain_loop(
        records in prop::collection::vec((0..3usize, -99_999_999..99_999_999i64, 0..12u8), 8..60),
        (separator, has_comma, has_title, has_totals, has_crlf) in (prop::sample::select(vec![',', ';', '\t']), any::<bool>(), any::<bool>(), any::<bool>(), any::<bool>()),
    ) {
        let mut table = rows_of(if has_title { "Sales by country\n\nCountry|Profit|Note" } else { "Country|Profit|Note" });
        let (mut expected, mut others) = ([(0, 0); 3], 0);
        for (position, &(country, cents, style)) in records.iter().enumerate() {
            let name = [["Chile", "CHILE"], ["France", "france "], ["中国", "中国"]][country][usize::from(style % 2)];
            let is_missing = position % 7 == 6;
            let profit = if is_missing { "n/a".to_owned() } else { typed(cents, style, has_comma) };
            table.push(vec![name.to_owned(), profit, "a, b; \"c\"\nd".repeat(usize::from(style == 5))]);
            table.extend((style == 11).then(Vec::new));
            expected[country] = (expected[country].0 + if is_missing { 0 } else { cents }, expected[country].1 + 1);
            others += usize::from(is_missing);
        }
        let sum = expected.iter().map(|(cents, _)| cents).sum();
        table.extend(has_totals.then(|| vec!["Total".to_owned(), typed(sum, 2, has_comma)]));
        let text = separated(&table, separator);
        let text = if has_crlf { format!("\u{FEFF}{}", text.replace('\n', "\r\n")) } else { text };

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let (found, notes) = runtime.block_on(rows(&text, "SELECT ROUND(TOTAL(Profit) * 100), COUNT(*) FROM sales GROUP BY Country ORDER BY Country"));
        prop_assert_eq!(found, json!(Vec::from_iter(expected.into_iter().filter(|(_, count)| *count > 0))), "{}", text);
        prop_assert!(notes.contains(&format!(": {others} cell")), "{}", notes);
    }
}

#[tokio::test]
async fn a_sum_is_not_doubled_by_a_row_that_sums_up_without_saying_total() {
    for last in ["合　计,35", ",35", "Total,35\nAverage,17.5"] {
        assert_eq!(
            rows(&format!("Item,Cost\na,10\nb,25\n{last}\n"), "SELECT SUM(Cost) FROM sales").await.0,
            json!([[35]]),
            "{last}"
        );
    }
}

#[tokio::test]
async fn a_row_with_no_label_amid_the_others_is_kept_even_if_it_is_their_sum() {
    let (rows, notes) = rows("Buyer,Count\nAnn,1\nBob,1\n,2\nCy,4\n", "SELECT SUM(Count) FROM sales").await;
    assert!(rows == json!([[8]]) && notes.contains("may be a total"), "{rows} {notes}");
}

#[test]
fn a_merged_cell_is_added_once_and_labels_each_of_its_rows() {
    let home = crate::home();
    home.write("sales.xlsx", xlsx(&[("One", &rows_of("Item|Year|Postage\na|2023|10\nb|^|^\nc|2024|5"))]));
    let sql = "SELECT Year, COUNT(*), SUM(\"Postage:once\") FROM sales GROUP BY 1";
    home.script("", json!([{ "reply": look(json!([{ "sql": sql }])) }, { "reply": { "answer": "See the rows." } }]));
    assert_eq!(
        home.json(0, &["run", "Postage?", "sales.xlsx"])["computed"][0]["rows"],
        json!([[2023, 2, 10], [2024, 1, 5]])
    );
}
