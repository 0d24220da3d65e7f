CREATE OR REPLACE VIEW paying AS SELECT id FROM account WHERE plan::text = 'paid';
