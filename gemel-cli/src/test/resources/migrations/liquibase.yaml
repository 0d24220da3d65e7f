databaseChangeLog:
  - changeSet:
      id: 1
      author: test
      changes:
        - createTable:
            tableName: person
            remarks: who's who
            columns:
              - column: {name: id, type: int, autoIncrement: true, constraints: {primaryKey: true}}
              - column: {name: name, type: varchar(50)}
              - column: {name: state, type: char(2)}
              - column: {name: age, type: varchar(3)}
        - insert:
            tableName: person
            columns:
              - column: {name: name, value: Ada}
              - column: {name: state, value: NY}
              - column: {name: age, value: "36"}
  - changeSet:
      id: 2
      author: test
      changes:
        - modifyDataType: {tableName: person, columnName: age, newDataType: int}
        - renameColumn: {tableName: person, oldColumnName: name, newColumnName: full_name}
        - addLookupTable:
            existingTableName: person
            existingColumnName: state
            newTableName: state
            newColumnName: code
            newColumnDataType: char(2)
        - addColumn:
            tableName: person
            columns:
              - column: {name: joined, type: timestamp, defaultValueComputed: now()}
        - createIndex: {tableName: person, indexName: by_name, columns: [column: {name: full_name}]}
        - createView: {viewName: adult, selectQuery: SELECT id FROM person WHERE age >= 18}
