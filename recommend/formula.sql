-- Item-based collaborative filtering, in SQL that DuckDB and Spark both run.
-- In:  lists (see lists.sql), sources (its rows for the stories to work out), and
--      profiles(story, keywords, category, source, tags).
-- Out: each source story's best neighbours. `formula.py` fills in the $$names.
WITH pairs AS (
    SELECT m.story, n.story AS neighbour, n.recency, n.activity,
        coalesce(nullif($shared_weights, 0), least(m.lightest, n.lightest)) AS behaviour,
        CASE WHEN n.step > m.step THEN 1e0 ELSE $backward_share END
            / ((n.step - m.step) * (n.step - m.step)) AS proximity
    FROM sources m JOIN lists n ON m.reader = n.reader
    WHERE abs(n.step - m.step) BETWEEN 1 AND $max_steps
),
sums AS (
    SELECT story, neighbour, sum($reader_factors) AS total, count(*) AS shared_readers
    FROM pairs
    GROUP BY story, neighbour
),
by_total AS (
    SELECT *, row_number() OVER (PARTITION BY story ORDER BY total DESC, neighbour) AS place
    FROM sums
),
best AS (
    SELECT story, neighbour, total, shared_readers, sum(total) OVER (PARTITION BY story) AS support
    FROM by_total
    WHERE place <= $shortlist
),
audiences AS (
    SELECT DISTINCT story, readers FROM lists
),
-- The profile factor is the same for every reader, so it is worked out once for each good pair.
shortlist AS (
    SELECT s.story, s.neighbour, s.total, s.support, s.shared_readers, a.readers,
        coalesce($likeness, 1e0) AS profile,
        power(least(1e0, $popular_after / a.readers), $damping) AS damping
    FROM best s
    JOIN audiences a ON a.story = s.neighbour
    JOIN profiles m ON m.story = s.story
    JOIN profiles n ON n.story = s.neighbour
),
scored AS (
    SELECT story, neighbour, support, shared_readers, readers,
        $recency_scale * total * damping * $profile_factor AS score
    FROM shortlist
),
by_score AS (
    SELECT *, row_number() OVER (PARTITION BY story ORDER BY score DESC, neighbour) AS place
    FROM scored
)
SELECT story, neighbour, score, support, shared_readers, readers, place
FROM by_score
WHERE place <= $neighbours
