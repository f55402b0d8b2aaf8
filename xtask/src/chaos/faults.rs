//! The faults. Each is over when it returns, and the next one usually strikes while heatlog is still recovering.

use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use heatlog_testkit::{PATIENCE, Process, run_command, wait_up_to};
use mongodb::bson::doc;

use super::cluster::{Cluster, SESSION_SECONDS};

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    KillProcessor,
    KillProcessorInFlush,
    FreezeProcessor,
    KillIngest,
    FreezeIngest,
    KillBroker,
    FreezeBroker,
    StepDownPrimary,
    KillPrimary,
    AddPartition,
}

use Fault::*;

impl Fault {
    pub const MIX: [Fault; 13] = [
        KillProcessor,
        FreezeProcessor,
        KillIngest,
        KillBroker,
        KillProcessorInFlush,
        StepDownPrimary,
        AddPartition,
        KillProcessor,
        FreezeIngest,
        KillPrimary,
        FreezeProcessor,
        FreezeBroker,
        KillProcessor,
    ];

    pub const SHORT: [Fault; 6] =
        [KillProcessorInFlush, KillIngest, AddPartition, FreezeProcessor, StepDownPrimary, KillBroker];

    pub fn cause(self, cluster: &mut Cluster, rng: &mut Rng) -> Result<()> {
        let past_the_session = Duration::from_secs(SESSION_SECONDS + rng.u64(2..6));
        match self {
            KillProcessor => cluster.processors[rng.usize(..3)].process.restart(),
            KillProcessorInFlush => kill_in_flush(cluster),
            FreezeProcessor => freeze(&mut cluster.processors[rng.usize(..3)].process, past_the_session),
            KillIngest => cluster.fronts[rng.usize(..2)].process.restart(),
            FreezeIngest => freeze(&mut cluster.fronts[rng.usize(..2)].process, past_the_session),
            KillBroker => {
                cluster.wait_for_replicas()?;
                let node = rng.usize(..3);
                cluster.brokers.processes[node].kill();
                sleep(past_the_session);
                cluster.brokers.restart(node)
            }
            FreezeBroker => {
                cluster.wait_for_replicas()?;
                freeze(&mut cluster.brokers.processes[rng.usize(..3)], past_the_session)
            }
            StepDownPrimary => wait_up_to(PATIENCE, "a secondary that can take over", || {
                let primary = cluster.mongo.member_uri(cluster.primary()?);
                Ok(run_command(&primary, doc! { "replSetStepDown": 5, "secondaryCatchUpPeriodSecs": 4 }).ok().map(drop))
            }),
            KillPrimary => cluster.mongo.restart(cluster.primary()?),
            AddPartition => {
                cluster.wait_for_replicas()?;
                cluster.topic.grow_to(cluster.topic.replicas()?.len() + 1)
            }
        }
    }
}

fn freeze(process: &mut Process, time: Duration) -> Result<()> {
    process.signal("STOP")?;
    sleep(time);
    process.signal("CONT")
}

/// With both secondaries frozen, no write gets its majority, so every flush that begins is stuck half done.
fn kill_in_flush(cluster: &mut Cluster) -> Result<()> {
    let flushes = |cluster: &Cluster, index: usize| cluster.processors[index].metric("heatlog_flushes_total");
    let before = [0, 1, 2].map(|index| flushes(cluster, index));
    let victim = wait_up_to(PATIENCE, "a processor that flushes", || {
        Ok((0..3).find(|&index| flushes(cluster, index) >= before[index] + 3.0))
    })?;
    let primary = cluster.primary()?;
    let signal_secondaries = |cluster: &mut Cluster, signal: &str| {
        (0..3).filter(|&member| member != primary).try_for_each(|member| cluster.mongo.processes[member].signal(signal))
    };
    signal_secondaries(cluster, "STOP")?;
    sleep(Duration::from_secs(2));
    cluster.processors[victim].kill();
    signal_secondaries(cluster, "CONT")?;
    cluster.processors[victim].process.restart()
}
