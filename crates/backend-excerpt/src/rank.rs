//! Scores each sentence by the instruction's terms in it, in its paragraph, and on both sides of it.

use delegate_core::Passage;

use crate::query::Query;
use crate::sentences::Sentence;

/// Only this many of the rarest terms count, which bounds the work for a long instruction.
const MAX_TERMS: usize = 48;

const PARAGRAPH_WEIGHT: f32 = 1.0;
const SURROUNDINGS_WEIGHT: f32 = 3.0;

/// The distance over which a term's pull on other sentences falls to about a third.
const REACH_BYTES: f32 = 1_500.0;

/// A sentence below this share of the best score is left out.
const CUTOFF: f32 = 0.35;

/// The positions of the sentences worth showing.
pub(crate) fn best_first(query: &Query, passages: &[Passage], sentences: &[Sentence]) -> Vec<usize> {
    if query.term_count() == 0 {
        return Vec::new();
    }
    let mut hits = vec![Vec::new(); query.term_count()];
    for (index, sentence) in sentences.iter().enumerate() {
        query.find_in(sentence.text(passages), |term| hits[term].push(index));
    }
    hits.retain(|hits| !hits.is_empty());
    hits.sort_by_key(Vec::len);
    hits.truncate(MAX_TERMS);

    let count = sentences.len();
    let carries = carries(passages, sentences);
    let (mut scores, mut before, mut after) = (vec![0.0; count], vec![0.0f32; count], vec![0.0f32; count]);
    let mut counts = vec![0.0f32; count];
    for hits in &hits {
        counts.fill(0.0);
        hits.iter().for_each(|&index| counts[index] += 1.0);
        let holders = hits.chunk_by(|a, b| a == b).count() as f32;
        let rarity = (1.0 + (count as f32 - holders + 0.5) / (holders + 0.5)).ln();
        let worth = |times: f32| rarity * times / (times + 1.0);
        let mut start = 0;
        for paragraph in sentences.chunk_by(|_, next| !next.opens_paragraph) {
            let range = start..start + paragraph.len();
            let shared = PARAGRAPH_WEIGHT * worth(counts[range.clone()].iter().sum());
            range.clone().for_each(|index| scores[index] += worth(counts[index]) + shared);
            start = range.end;
        }
        let (mut forward, mut backward) = (0.0, 0.0);
        for (index, mirrored) in (0..count).zip((0..count).rev()) {
            forward = forward * carries[index] + counts[index];
            before[index] += worth(forward);
            backward += counts[mirrored];
            after[mirrored] += worth(backward);
            backward *= carries[mirrored];
        }
    }
    for (index, score) in scores.iter_mut().enumerate() {
        *score += SURROUNDINGS_WEIGHT * before[index].min(after[index]);
    }
    let least = CUTOFF * scores.iter().copied().fold(0.0, f32::max);
    let mut ranked: Vec<_> = (0..count).filter(|&index| scores[index] > least).collect();
    ranked.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    ranked
}

/// For each sentence, the share of a term's pull that crosses between it and the one before.
fn carries(passages: &[Passage], sentences: &[Sentence]) -> Vec<f32> {
    let mut carries = Vec::with_capacity(sentences.len());
    for sentences in sentences.chunk_by(|a, b| a.passage == b.passage) {
        let passage = &passages[sentences[0].passage];
        let reach = if passage.is_line_based() { 0.0 } else { REACH_BYTES.min(passage.text().len() as f32 / 20.0) };
        carries.push(0.0);
        carries.extend(sentences.windows(2).map(|pair| {
            let distance = (pair[1].range.end - pair[0].range.start) as f32 / 2.0;
            (-distance / reach).exp()
        }));
    }
    carries
}
