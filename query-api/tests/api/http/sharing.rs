//! Share links and snapshots.

use heatlog_model::{Beacon, Pattern, Rules};
use heatlog_store::Catalog;
use serde_json::{Value, json};

use super::rig::{Client, Rig, click, column, of_site, view};

async fn snapshot(client: &Client, url: &str, width: u32) -> Value {
    let path = of_site(&format!("snapshots?url={url}&width={width}&height=900"));
    client.request("POST", &path, format!("<script>{url}</script>")).await.ok()
}

#[tokio::test]
async fn a_share_link_shows_its_own_view_until_it_is_revoked() {
    let rig = Rig::new().await;
    let labelled =
        |path, variant: &'static str| Beacon { variant: variant.into(), ..view(path, vec![click("a", 9, 9)]) };
    rig.fold(&[labelled("/a", "A"), labelled("/a", "B"), labelled("/secret", "A")]).await;
    let (own, secret) = (snapshot(&rig.admin, "/a", 1440).await, snapshot(&rig.admin, "/secret", 1440).await);
    let request = json!({"url": "https://www.shop.example/a/?utm_source=x", "band": "desktop", "variant": "A"});
    let (reader, share) = rig.token_from(&rig.admin, &of_site("shares"), request).await;

    assert_eq!(reader.get("share").await.ok()["url"], "/a");
    assert_eq!(reader.ask("clicks").await.ok()["total"], 1);
    assert_eq!(reader.ask("summary?url=&source=unknown").await.ok()["views"], 1);
    assert_eq!(column(&reader.ask("summary").await.ok()["by_variant"], "variant"), json!(["A"]));
    for beyond in
        ["url=/secret", "url=*", "url=/a*", "variant=B", "variant=", "width=390", "from=2020-01-01", "to=2100-01-01"]
    {
        for route in ["summary", "clicks", "elements", "scroll", "attention", "heatmap.png"] {
            assert_eq!(reader.ask(&format!("{route}?{beyond}")).await.refusal(), "403 forbidden", "{route}?{beyond}");
        }
    }
    snapshot(&rig.admin, "/a", 390).await;
    snapshot(&rig.admin, "/a&variant=B", 1440).await;
    assert_eq!(reader.ask("snapshots?url=*").await.ok()["snapshots"], json!([own]));
    assert_eq!(reader.ask(&format!("snapshots/{}", secret["id"].as_str().unwrap())).await.status, 404);

    let id = share["id"].as_str().unwrap();
    assert_eq!(column(&rig.admin.ask("shares").await.ok()["shares"], "id"), json!([id]));
    assert_eq!(rig.admin.delete(&format!("sites/other.example/shares/{id}")).await.status, 404);
    rig.admin.delete(&of_site(&format!("shares/{id}"))).await.ok();
    assert_eq!(reader.ask("clicks").await.refusal(), "401 unauthenticated");
}

#[tokio::test]
async fn a_snapshot_is_found_by_page_and_band_and_is_only_ever_a_download() {
    let rig = Rig::with_rules(Rules { groups: vec![Pattern("/product/*".into())], ..Rules::default() }).await;
    let (overlay, _) = rig.token_from(&rig.admin, &of_site("overlay"), Value::Null).await;
    let wide = snapshot(&overlay, "https://shop.example/product/1?token=abc", 1300).await;
    let narrow = snapshot(&overlay, "https://shop.example/product/2", 400).await;
    let home = snapshot(&overlay, "https://shop.example/", 1300).await;
    let facts = ["page", "url", "band"].map(|field| wide[field].as_str().unwrap());
    assert_eq!(facts, ["/product/*", "https://shop.example/product/1", "desktop"]);

    let list = async |query: &str| overlay.ask(&format!("snapshots?{query}")).await.ok()["snapshots"].clone();
    assert_eq!(list("").await, json!([home, narrow, wide]));
    assert_eq!(list("url=/product/7&band=phone").await, json!([narrow]));

    let path = of_site(&format!("snapshots/{}", home["id"].as_str().unwrap()));
    let download = overlay.get(&path).await;
    assert_eq!(download.text(), "<script>https://shop.example/</script>");
    assert_eq!(download.header("content-type"), "application/octet-stream");
    assert_eq!(download.header("content-disposition"), "attachment");
    assert_eq!(rig.admin.delete(&path[..path.len() - 1]).await.status, 404);
    rig.admin.delete(&path).await.ok();
    assert_eq!(overlay.get(&path).await.status, 404);
    assert_eq!(rig.store.record_keys("site/shop.example/snapshot/").await.unwrap().len(), 2);
}

#[tokio::test]
async fn a_group_does_not_widen_an_older_share_link() {
    let rig = Rig::new().await;
    let (reader, _) = rig.token_from(&rig.admin, &of_site("shares"), json!({"url": "/product/17"})).await;
    reader.ask("clicks").await.ok();
    let regroup = |catalog: &mut Catalog| {
        let rules = Rules { groups: vec![Pattern("/product/*".into())], ..Rules::default() };
        catalog.set_site("shop.example", Default::default(), rules)?;
        catalog.rebuild(super::rig::now()).map(|id| catalog.switch_to(id))
    };
    rig.store.update(Catalog::KEY, regroup).await.unwrap();
    for route in ["clicks", "snapshots"] {
        assert_eq!(reader.ask(route).await.refusal(), "403 forbidden");
    }
}
