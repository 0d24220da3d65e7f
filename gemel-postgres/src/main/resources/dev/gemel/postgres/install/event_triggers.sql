-- Event triggers fire in the order of their names: these come before users' own, and each caller before its capture.
DROP EVENT TRIGGER IF EXISTS "0_gemel_start_caller";
DROP EVENT TRIGGER IF EXISTS "0_gemel_start_capture";
DROP EVENT TRIGGER IF EXISTS "0_gemel_end_caller";
DROP EVENT TRIGGER IF EXISTS "0_gemel_end_capture";
DROP EVENT TRIGGER IF EXISTS "0_gemel_drop";
DROP EVENT TRIGGER IF EXISTS "0_gemel_rewrite";
CREATE EVENT TRIGGER "0_gemel_start_caller" ON ddl_command_start EXECUTE FUNCTION gemel.note_caller();
CREATE EVENT TRIGGER "0_gemel_start_capture" ON ddl_command_start EXECUTE FUNCTION gemel.on_ddl();
CREATE EVENT TRIGGER "0_gemel_end_caller" ON ddl_command_end EXECUTE FUNCTION gemel.note_caller();
CREATE EVENT TRIGGER "0_gemel_end_capture" ON ddl_command_end EXECUTE FUNCTION gemel.on_ddl();
CREATE EVENT TRIGGER "0_gemel_drop" ON sql_drop EXECUTE FUNCTION gemel.on_ddl();
CREATE EVENT TRIGGER "0_gemel_rewrite" ON table_rewrite EXECUTE FUNCTION gemel.on_ddl();
ALTER EVENT TRIGGER "0_gemel_start_caller" ENABLE ALWAYS;
ALTER EVENT TRIGGER "0_gemel_start_capture" ENABLE ALWAYS;
ALTER EVENT TRIGGER "0_gemel_end_caller" ENABLE ALWAYS;
ALTER EVENT TRIGGER "0_gemel_end_capture" ENABLE ALWAYS;
ALTER EVENT TRIGGER "0_gemel_drop" ENABLE ALWAYS;
ALTER EVENT TRIGGER "0_gemel_rewrite" ENABLE ALWAYS;
