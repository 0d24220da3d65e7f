UPDATE account SET plan = 'paid' WHERE email LIKE 'Ada%';
