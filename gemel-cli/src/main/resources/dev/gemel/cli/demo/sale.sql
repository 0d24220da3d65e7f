WITH pick AS (
    SELECT c.id AS customer_id, c.name AS customer, p.id AS product_id, p.name AS product,
           1 + floor(random() * 3)::int AS quantity
    FROM customer c, product p
    ORDER BY random()
    LIMIT 1),
counted AS (
    UPDATE product SET sold = sold + pick.quantity FROM pick WHERE id = pick.product_id),
placed AS (
    INSERT INTO orders (customer_id, product_id, quantity, taken_by)
    SELECT customer_id, product_id, quantity, ? FROM pick
    RETURNING id)
SELECT id, format('order %s: %s x %s for %s', id, quantity, product, customer) FROM pick, placed
