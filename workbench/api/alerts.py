"""Routes for a monitor's rules, channels and deliveries."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from monitoring import channels, deliveries, trying
from monitoring.channels import Address, Channel
from monitoring.deliveries import Delivery
from monitoring.monitors import change_monitor, find_monitor
from monitoring.rules import Alerts
from search.service import Service
from workbench.dependencies import CurrentService, VersionRead

router = APIRouter(prefix="/api/monitors/{monitor_id}", tags=["monitors"])


class ChannelView(BaseModel):
    id: str
    label: str = Field(description="The kind, and the host or the recipients.")
    created_at: datetime


class ChannelList(BaseModel):
    channels: list[ChannelView]


class DeliveryList(BaseModel):
    deliveries: list[Delivery]


@router.put("/alerts")
def change_rules(
    service: CurrentService, monitor_id: str, alerts: Alerts, as_read: VersionRead
) -> Alerts:
    """The `version` is the monitor's."""
    return change_monitor(service, monitor_id, alerts=alerts, as_read=as_read).alerts


@router.get("/channels")
def list_channels(service: CurrentService, monitor_id: str) -> ChannelList:
    found = channels.channels_of(service.store, [find_monitor(service, monitor_id).id])
    return ChannelList(channels=[_view_of(service, each) for each in found])


@router.post("/channels", status_code=201)
def add_channel(service: CurrentService, monitor_id: str, address: Address) -> ChannelView:
    """The URL and the secret are never shown again."""
    monitor = find_monitor(service, monitor_id)
    return _view_of(service, channels.add_channel(service, monitor.id, address, monitor.delivered))


@router.delete("/channels/{channel_id}", status_code=204)
def remove_channel(service: CurrentService, monitor_id: str, channel_id: str) -> None:
    channels.remove_channel(service.store, monitor_id, channel_id)


@router.post("/channels/{channel_id}/test")
def send_test(service: CurrentService, monitor_id: str, channel_id: str) -> Delivery:
    """The id `default` stands for the installation's webhook."""
    return trying.send_test(service, find_monitor(service, monitor_id), channel_id)


@router.get("/deliveries")
def list_deliveries(
    service: CurrentService, monitor_id: str, size: Annotated[int, Query(ge=1, le=1000)] = 50
) -> DeliveryList:
    """Newest first, from the last 30 days."""
    found = deliveries.deliveries_of(service.store, find_monitor(service, monitor_id).id, size)
    return DeliveryList(deliveries=found)


def _view_of(service: Service, channel: Channel) -> ChannelView:
    label = channel.address.sender(service).label
    return ChannelView(id=channel.id, label=label, created_at=channel.created_at)
