BEGIN TRANSACTION;
CREATE TABLE surehand_events (run TEXT NOT NULL REFERENCES surehand_runs ON DELETE CASCADE,
            position INTEGER NOT NULL, data TEXT NOT NULL, PRIMARY KEY (run, position));
INSERT INTO "surehand_events" VALUES('107c2f5b0ab9c60f',0,'{"version": 1, "type": "said", "message": {"role": "user", "text": "Go.", "calls": [], "files": []}, "usage": {"prompt": 0, "cached": 0, "generated": 0}, "problem": null, "planned": false, "unfiltered": false}');
INSERT INTO "surehand_events" VALUES('107c2f5b0ab9c60f',1,'{"version": 1, "type": "said", "message": {"role": "assistant", "text": "", "calls": [{"name": "look", "arguments": {"item": "a"}, "id": "call_1b743e49e489", "result": null, "error": null, "towards": null}, {"name": "look", "arguments": {"item": "b"}, "id": "call_3aedc54f939f", "result": null, "error": null, "towards": null}], "files": []}, "usage": {"prompt": 0, "cached": 0, "generated": 2}, "problem": null, "planned": false, "unfiltered": false}');
INSERT INTO "surehand_events" VALUES('107c2f5b0ab9c60f',2,'{"version": 1, "type": "call_started", "call": {"name": "look", "arguments": {"item": "a"}, "id": "call_1b743e49e489", "result": null, "error": null, "towards": null}, "sources": {"item": "model"}}');
INSERT INTO "surehand_events" VALUES('107c2f5b0ab9c60f',3,'{"version": 1, "type": "call_started", "call": {"name": "look", "arguments": {"item": "b"}, "id": "call_3aedc54f939f", "result": null, "error": null, "towards": null}, "sources": {"item": "model"}}');
INSERT INTO "surehand_events" VALUES('107c2f5b0ab9c60f',4,'{"version": 1, "type": "call_finished", "call": {"name": "look", "arguments": {"item": "a"}, "id": "call_1b743e49e489", "result": "a", "error": null, "towards": null}, "text": "a", "seconds": 0.00766141699932632, "files": []}');
INSERT INTO "surehand_events" VALUES('107c2f5b0ab9c60f',5,'{"version": 1, "type": "call_finished", "call": {"name": "look", "arguments": {"item": "b"}, "id": "call_3aedc54f939f", "result": "b", "error": null, "towards": null}, "text": "b", "seconds": 0.004793198000697885, "files": []}');
INSERT INTO "surehand_events" VALUES('107c2f5b0ab9c60f',6,'{"version": 1, "type": "said", "message": {"role": "assistant", "text": "<tool_call>{\"name\": \"note\", \"argu", "calls": [], "files": []}, "usage": {"prompt": 0, "cached": 0, "generated": 3}, "problem": "The tool call could not be read: it was cut off. Write the whole call again.", "planned": false, "unfiltered": false}');
INSERT INTO "surehand_events" VALUES('107c2f5b0ab9c60f',7,'{"version": 1, "type": "said", "message": {"role": "note", "text": "The tool call could not be read: it was cut off. Write the whole call again.", "calls": [], "files": []}, "usage": {"prompt": 0, "cached": 0, "generated": 0}, "problem": null, "planned": false, "unfiltered": false}');
INSERT INTO "surehand_events" VALUES('107c2f5b0ab9c60f',8,'{"version": 1, "type": "said", "message": {"role": "assistant", "text": "", "calls": [{"name": "note", "arguments": {}, "id": "call_52dc296d631b", "result": null, "error": null, "towards": null}], "files": []}, "usage": {"prompt": 0, "cached": 0, "generated": 1}, "problem": null, "planned": false, "unfiltered": false}');
INSERT INTO "surehand_events" VALUES('107c2f5b0ab9c60f',9,'{"version": 1, "type": "call_started", "call": {"name": "note", "arguments": {}, "id": "call_52dc296d631b", "result": null, "error": null, "towards": null}, "sources": {}}');
INSERT INTO "surehand_events" VALUES('107c2f5b0ab9c60f',10,'{"version": 1, "type": "call_finished", "call": {"name": "note", "arguments": {}, "id": "call_52dc296d631b", "result": "note", "error": null, "towards": null}, "text": "note", "seconds": 0.007127975999537739, "files": []}');
INSERT INTO "surehand_events" VALUES('107c2f5b0ab9c60f',11,'{"version": 1, "type": "said", "message": {"role": "assistant", "text": "", "calls": [{"name": "clerk", "arguments": {"question": "Pay 5."}, "id": "call_daa31ecaf1ba", "result": null, "error": null, "towards": null}], "files": []}, "usage": {"prompt": 0, "cached": 0, "generated": 1}, "problem": null, "planned": false, "unfiltered": false}');
INSERT INTO "surehand_events" VALUES('107c2f5b0ab9c60f',12,'{"version": 1, "type": "call_started", "call": {"name": "clerk", "arguments": {"question": "Pay 5."}, "id": "call_daa31ecaf1ba", "result": null, "error": null, "towards": null}, "sources": {"question": "model"}}');
INSERT INTO "surehand_events" VALUES('107c2f5b0ab9c60f',13,'{"version": 1, "type": "nested", "call_id": "call_daa31ecaf1ba", "event": {"version": 1, "type": "said", "message": {"role": "user", "text": "Pay 5.", "calls": [], "files": []}, "usage": {"prompt": 0, "cached": 0, "generated": 0}, "problem": null, "planned": false, "unfiltered": false}}');
INSERT INTO "surehand_events" VALUES('107c2f5b0ab9c60f',14,'{"version": 1, "type": "nested", "call_id": "call_daa31ecaf1ba", "event": {"version": 1, "type": "said", "message": {"role": "assistant", "text": "", "calls": [{"name": "pay", "arguments": {"amount": 5}, "id": "call_8a4fe9b29004", "result": null, "error": null, "towards": null}], "files": []}, "usage": {"prompt": 0, "cached": 0, "generated": 1}, "problem": null, "planned": false, "unfiltered": false}}');
INSERT INTO "surehand_events" VALUES('107c2f5b0ab9c60f',15,'{"version": 1, "type": "nested", "call_id": "call_daa31ecaf1ba", "event": {"version": 1, "type": "ended", "status": "paused", "reason": "pay(amount=5) needs approval.", "answer": ""}}');
INSERT INTO "surehand_events" VALUES('107c2f5b0ab9c60f',16,'{"version": 1, "type": "ended", "status": "paused", "reason": "pay(amount=5) needs approval.", "answer": ""}');
CREATE TABLE surehand_files (id TEXT PRIMARY KEY, owner TEXT NOT NULL, created DOUBLE PRECISION NOT NULL,
            record TEXT NOT NULL);
CREATE TABLE surehand_runs (id TEXT PRIMARY KEY, conversation TEXT NOT NULL, owner TEXT NOT NULL,
            created DOUBLE PRECISION NOT NULL, status TEXT NOT NULL, question TEXT NOT NULL, mark TEXT NOT NULL,
            start TEXT NOT NULL);
INSERT INTO "surehand_runs" VALUES('107c2f5b0ab9c60f','107c2f5b0ab9c60f','',1.79821948581724596022e+09,'paused','Go.','','{"messages": [], "agent": "", "user": null, "setup": {}}');
CREATE TABLE surehand_schema (version INTEGER PRIMARY KEY);
INSERT INTO "surehand_schema" VALUES(1);
CREATE TABLE surehand_tokens (hash TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE,
            created DOUBLE PRECISION NOT NULL, tools TEXT NOT NULL, rate INTEGER NOT NULL);
CREATE INDEX surehand_runs_by_owner ON surehand_runs (owner, created);
CREATE INDEX surehand_runs_by_time ON surehand_runs (created);
CREATE INDEX surehand_runs_by_conversation ON surehand_runs (conversation);
CREATE INDEX surehand_runs_unfinished ON surehand_runs (created) WHERE status = 'running';
COMMIT;
