//! A topic's id, which tells it from an earlier topic of the same name.
//!
//! librdkafka has the call and the `rdkafka` crate does not wrap it.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char};
use std::time::Duration;

use rdkafka::ClientContext;
use rdkafka::bindings::*;
use rdkafka::client::Client;
use rdkafka::error::RDKafkaErrorCode;

pub(super) struct Description {
    pub id: String,
    pub partitions: u32,
}

/// An object of librdkafka's, which is destroyed with this value.
struct Owned<T>(*mut T, unsafe extern "C" fn(*mut T));

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        if !self.0.is_null() {
            // SAFETY: the pointer came from the constructor that this destructor belongs to, and has no other owner.
            unsafe { (self.1)(self.0) }
        }
    }
}

/// Blocks for at most `timeout`.
pub(super) fn describe<C: ClientContext>(
    client: &Client<C>,
    topic: &str,
    timeout: Duration,
) -> Result<Description, RDKafkaErrorCode> {
    let topic = CString::new(topic).map_err(|_| RDKafkaErrorCode::InvalidTopic)?;
    let millis = timeout.as_millis() as i32;
    let mut message: [c_char; 256] = [0; 256];
    // SAFETY: `client` outlives every object made from it here. The request copies the names and the options.
    // All that is read from the answer belongs to `event`, and is copied before that is dropped.
    unsafe {
        let client = client.native_ptr();
        let queue = Owned(rd_kafka_queue_new(client), rd_kafka_queue_destroy);
        let names = rd_kafka_TopicCollection_of_topic_names([topic.as_ptr()].as_mut_ptr(), 1);
        let names = Owned(names, rd_kafka_TopicCollection_destroy);
        let options = rd_kafka_AdminOptions_new(client, rd_kafka_admin_op_t::RD_KAFKA_ADMIN_OP_DESCRIBETOPICS);
        let options = Owned(options, rd_kafka_AdminOptions_destroy);
        check(rd_kafka_AdminOptions_set_request_timeout(options.0, millis, message.as_mut_ptr(), message.len()))?;
        rd_kafka_DescribeTopics(client, names.0, options.0, queue.0);

        let event = Owned(rd_kafka_queue_poll(queue.0, millis + 1000), rd_kafka_event_destroy);
        if event.0.is_null() {
            return Err(RDKafkaErrorCode::OperationTimedOut);
        }
        check(rd_kafka_event_error(event.0))?;
        let (result, mut count) = (rd_kafka_event_DescribeTopics_result(event.0), 0);
        if result.is_null() {
            return Err(RDKafkaErrorCode::BadMessage);
        }
        let descriptions = rd_kafka_DescribeTopics_result_topics(result, &mut count);
        if count != 1 {
            return Err(RDKafkaErrorCode::BadMessage);
        }
        check(rd_kafka_error_code(rd_kafka_TopicDescription_error(*descriptions)))?;
        rd_kafka_TopicDescription_partitions(*descriptions, &mut count);
        let id = rd_kafka_Uuid_base64str(rd_kafka_TopicDescription_topic_id(*descriptions));
        if id.is_null() {
            return Err(RDKafkaErrorCode::BadMessage);
        }
        // Kafka's own tools print the URL-safe alphabet.
        let id = CStr::from_ptr(id).to_string_lossy().replace('+', "-").replace('/', "_");
        Ok(Description { id, partitions: count as u32 })
    }
}

fn check(code: rd_kafka_resp_err_t) -> Result<(), RDKafkaErrorCode> {
    match code.into() {
        RDKafkaErrorCode::NoError => Ok(()),
        error => Err(error),
    }
}
