//! Connects to MongoDB with the settings that exact counts need, and prepares the database on first use.

use std::time::Duration;

use mongodb::bson::{Document, doc};
use mongodb::options::{ClientOptions, ReadConcern, ReadPreference, SelectionCriteria, WriteConcern};
use mongodb::{Client, Database};

use super::{DOCUMENTS, MongoStore, is_duplicate};
use crate::{Result, STORE_FORMAT, StoreError};

/// The wire version of MongoDB 8.0, which brought the `bulkWrite` command.
const LEAST_WIRE_VERSION: i32 = 25;

impl MongoStore {
    /// The URI's path names the database, `heatlog` if it has none.
    pub async fn connect(uri: &str) -> Result<MongoStore> {
        let refused = |error: mongodb::error::Error| {
            StoreError::Unsupported(format!("the MongoDB URI is not valid: {}", error.kind))
        };
        let mut options = ClientOptions::parse(uri).await.map_err(refused)?;
        // Anything weaker can read a write that is later rolled back, or miss one, so the URI cannot change these.
        options.read_concern = Some(ReadConcern::majority());
        options.write_concern = Some(WriteConcern::majority());
        options.selection_criteria = Some(SelectionCriteria::ReadPreference(ReadPreference::Primary));
        options.server_selection_timeout.get_or_insert(Duration::from_secs(5));
        options.app_name.get_or_insert_with(|| "heatlog".to_owned());
        let name = options.default_database.clone().unwrap_or_else(|| "heatlog".to_owned());
        let client = Client::with_options(options)?;
        let database = client.database(&name);

        let hello = database.run_command(doc! { "hello": 1 }).await?;
        if hello.get_i32("maxWireVersion").unwrap_or(0) < LEAST_WIRE_VERSION {
            return Err(StoreError::Unsupported("heatlog needs MongoDB 8.0 or later".to_owned()));
        }
        let is_sharded = hello.get_str("msg").is_ok_and(|role| role == "isdbgrid");
        prepare(&client, &database, is_sharded).await?;
        let has_replicas = is_sharded || hello.get_array("hosts").is_ok_and(|hosts| hosts.len() > 1);
        Ok(MongoStore::new(client, &database, is_sharded, has_replicas))
    }
}

async fn prepare(client: &Client, database: &Database, is_sharded: bool) -> Result<()> {
    let formats = database.collection::<Document>("format");
    if let Some(stored) = formats.find_one(doc! { "_id": "store" }).await? {
        let format = stored.get_i32("version").unwrap_or(i32::MAX) as u32;
        return if format == STORE_FORMAT { Ok(()) } else { Err(StoreError::Newer(format)) };
    }
    if is_sharded {
        // All documents of a page share `page`, so a page's query goes to one shard while pages spread evenly.
        let shard = doc! { "shardCollection": format!("{}.{DOCUMENTS}", database.name()), "key": { "page": "hashed" } };
        client.database("admin").run_command(shard).await?;
    }
    match formats.insert_one(doc! { "_id": "store", "version": STORE_FORMAT as i32 }).await {
        Err(error) if !is_duplicate(&error) => Err(error.into()),
        _ => Ok(()),
    }
}
